package cli_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/cli"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	listed := regexp.MustCompile(`(?m)^  ([a-z-]+) +[A-Z]`)
	seen := 0
	for queue := [][]string{{}}; len(queue) > 0; queue = queue[1:] {
		var help strings.Builder
		cli.Run(t.Context(), &cli.System{Getenv: os.Getenv, Out: &help, Err: &help}, append(slices.Clone(queue[0]), "--help"))
		assertContains(t, help.String(), "Examples:")
		assertNotContains(t, help.String(), "=true|false")
		_, commands, _ := strings.Cut(help.String(), "Available Commands:")
		for _, match := range listed.FindAllStringSubmatch(commands, -1) {
			if name := match[1]; name != "help" && name != "completion" {
				seen, queue = seen+1, append(queue, append(slices.Clone(queue[0]), name))
			}
		}
	}
	if seen < 20 {
		t.Errorf("only %d commands were listed", seen)
	}
}

func TestUnknownCommandsAreWrongUsage(t *testing.T) {
	for _, args := range [][]string{{"bogus"}, {"mcp", "bogus"}, {"lab", "bogus"}} {
		var output strings.Builder
		if status := cli.Run(t.Context(), &cli.System{Getenv: os.Getenv, Out: &output, Err: &output}, args); status != 2 {
			t.Errorf("%v: exit status %d", args, status)
		}
		assertContains(t, output.String(), `unknown command "bogus"`)
	}
}
