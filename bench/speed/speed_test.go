//go:build unix

// Package speed times the built binary, from spawn to exit or to a reply.
package speed

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

var tempDir string

func TestMain(m *testing.M) {
	if os.Getenv("MEASURE_PEAK") != "" {
		printPeak(os.Args[1:])
		return
	}
	var err error
	if tempDir, err = os.MkdirTemp("", "wizard-speed-"); err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	_ = os.RemoveAll(tempDir)
	os.Exit(status)
}

var buildOnce = sync.OnceValues(func() (fixture.Wizard, error) { return fixture.Build(context.Background(), tempDir) })

func buildWizard(b *testing.B) fixture.Wizard {
	b.Helper()
	wizard, err := buildOnce()
	if err != nil {
		b.Fatal(err)
	}
	wizard.Env = append(wizard.Env, "HOME="+tempDir, "HB_DASHBOARD_URL=http://127.0.0.1:1")
	return wizard
}

// runOnEachSize runs a benchmark on instrumented monorepos of 120, 6,000 and 60,000 source files.
func runOnEachSize(b *testing.B, bench func(b *testing.B, dir string)) {
	for _, size := range [][2]int{{4, 25}, {100, 50}, {1000, 50}} {
		name := fmt.Sprintf("%dx%d", size[0], size[1])
		b.Run(name, func(b *testing.B) {
			dir := filepath.Join(tempDir, name)
			if _, err := os.Stat(dir); err != nil {
				if err := fixture.NewMonorepo(size[0], size[1]).Write(dir); err != nil {
					b.Fatal(err)
				}
			}
			bench(b, dir)
		})
	}
}

// runCommand requires success.
func runCommand(b *testing.B, cmd *exec.Cmd) {
	b.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %v\n%s", cmd.Args, err, output)
	}
}

// reportPeak runs a command once more under a small parent, whose own memory a child's peak would include.
func reportPeak(b *testing.B, cmd *exec.Cmd) {
	b.Helper()
	measure := exec.CommandContext(b.Context(), os.Args[0], cmd.Args...)
	measure.Dir, measure.Env = cmd.Dir, append(cmd.Environ(), "MEASURE_PEAK=1")
	output, err := measure.Output()
	var peak float64
	if _, scanErr := fmt.Sscan(string(output), &peak); err != nil || scanErr != nil {
		b.Fatal(err, scanErr)
	}
	b.ReportMetric(peak, "peak-MB")
}

func printPeak(argv []string) {
	cmd := exec.Command(argv[0], argv[1:]...)
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // counts bytes
		peak /= 1024
	}
	fmt.Println(peak)
}
