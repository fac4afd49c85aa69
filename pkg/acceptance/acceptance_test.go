package acceptance_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

const clientProgram = `package main

import (
	"context"
	"log"
	"os"

	"github.com/example/hbwizard/pkg/acceptance"
)

func main() {
	result, err := acceptance.Check(context.Background(), os.Args[1], acceptance.Options{SkipProjectChecks: true})
	if err == nil {
		err = result.Write(os.Stdout, "json")
	}
	if err != nil {
		log.Fatal(err)
	}
}
`

func TestAnotherModuleCanCallCheck(t *testing.T) {
	moduleDir := fixture.Project{}.With("main.go", clientProgram, "go.mod", "module example.test/client\n\ngo 1.27.0\n",
		"go.work", fmt.Sprintf("go 1.27.0\n\nuse .\nuse %q\n", fixture.GetRoot())).WriteTempDir(t)
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", "run", ".", fixture.LoadApp("vite-react").WriteTempDir(t))
	cmd.Dir, cmd.Stderr, cmd.Env = moduleDir, &stderr, append(os.Environ(), "GOWORK="+moduleDir+"/go.work")
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	var report finding.Report
	if err := json.Unmarshal(output, &report); err != nil || report.Status != finding.Failed || report.Findings[0].Code != finding.MissingDependency {
		t.Errorf("expected a report that starts with %s; error %v, output:\n%s", finding.MissingDependency, err, output)
	}
}

func TestCheckReturnsTheContextError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := acceptance.Check(ctx, fixture.LoadApp("vite-react").WriteTempDir(t), acceptance.Options{SkipProjectChecks: true}); !errors.Is(err, context.Canceled) {
		t.Errorf("error is %v, expected context.Canceled", err)
	}
}
