//go:build e2e

package e2e

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

var faultScale = flag.Int("fault-scale", 1, "multiplies the number of runs of TestFaults")

// faultCase is a command that changes a project. It must print its diff before its first write.
type faultCase struct {
	name        string
	project     fixture.Project
	isInstalled bool // before the command, and without a journal
	args        []string
	runCount    int
	// maxKillDelay is for a command that continues for long after its last write.
	maxKillDelay time.Duration
}

func TestFaults(t *testing.T) {
	t.Parallel()
	nuxt := fixture.LoadApp("nuxt4").With(".gitignore", "node_modules\n", ".env", "A=1\n")
	leakingPage := `<p id="card">4242 4242 4242 4242</p>` + formatModuleScript(formatInitScript(startUnreachedCollector(t), ""))
	leakingSite := startSite(t, func(http.ResponseWriter, *http.Request) string { return leakingPage })
	for _, c := range []faultCase{
		{name: "install", project: nuxt, runCount: 50},
		{name: "uninstall", project: nuxt, isInstalled: true, args: []string{"uninstall"}, runCount: 50},
		{name: "script-tag", project: fixture.LoadApp("static-html"), args: []string{"--skip-deps"}, runCount: 20},
		{
			name: "audit-fix", project: nuxt, isInstalled: true, args: []string{"audit", "--fix", "--offline", "--app-url", leakingSite.URL},
			runCount: 1, maxKillDelay: 5 * time.Millisecond,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFaultTarget(t, c)
			t.Run("kill", f.testKill)
			t.Run("full-disk", f.testFullDisk)
			t.Run("concurrent", f.testConcurrentRuns)
		})
	}
}

// faultTarget is a project in its initial state, and the result of the command without a fault.
type faultTarget struct {
	faultCase
	wizard            fixture.Wizard
	dir, completeDir  string
	initial, complete map[string]string
}

func newFaultTarget(t *testing.T, c faultCase) *faultTarget {
	t.Helper()
	c.args, c.runCount = append(c.args, "--yes"), c.runCount**faultScale
	f := &faultTarget{faultCase: c, wizard: newWizardWithFakeNpm(t), dir: c.project.WriteTempDir(t), completeDir: t.TempDir()}
	if c.isInstalled {
		requireSuccess(t, newWizardWithFakeNpm(t), f.dir, "--yes")
	}
	f.initial = takeSnapshot(t, f.dir)
	duration := f.runAndKill(t, time.Hour)
	if f.complete = takeSnapshot(t, f.dir); maps.Equal(f.complete, f.initial) {
		t.Fatal("the command changed nothing")
	}
	if f.maxKillDelay == 0 {
		f.maxKillDelay = duration
	}
	runProgram(t, f.dir, "cp", "-R", ".", f.completeDir)
	f.requireExactUndo(t)
	return f
}

// newWizardWithFakeNpm returns the wizard with an npm that writes as the real one does, in a few milliseconds.
func newWizardWithFakeNpm(t *testing.T) fixture.Wizard {
	t.Helper()
	const script = `#!/bin/sh
dependency='"humanbehavior-js": "0.5.70",'
if [ "$1" = uninstall ]; then edit="s/$dependency//"; else edit="s/\"dependencies\": {/&$dependency/"; fi
edited=$(sed "$edit" package.json)
: >package.json
echo "{\"command\": \"$1\"" >package-lock.json
echo "$edited" >package.json
echo '}' >>package-lock.json
`
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "npm"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	return newIsolatedWizard(t, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func takeSnapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files, err := fixture.TakeSnapshot(dir)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// runAndKill kills the command when delay has passed since it printed its diff. It returns the time from the diff to the exit.
func (f *faultTarget) runAndKill(t *testing.T, delay time.Duration) time.Duration {
	t.Helper()
	cmd := f.wizard.Command(t.Context(), f.dir, f.args...)
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.Contains(lines.Text(), "+++ ") {
			break
		}
	}
	started := time.Now()
	defer time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }).Stop()
	_, _ = io.Copy(io.Discard, stdout)
	_ = cmd.Wait() // the project's files are the result
	return time.Since(started)
}

func (f *faultTarget) requireExactUndo(t *testing.T) {
	t.Helper()
	undo := f.wizard.JSON(t.Context(), f.dir, "undo", "--yes")
	if diff := cmp.Diff(f.initial, takeSnapshot(t, f.dir)); diff != "" {
		t.Fatalf("undo (%s) did not restore the project:\n%s", undo.Error, diff)
	}
}

func (f *faultTarget) testKill(t *testing.T) {
	random, counts := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for range f.runCount {
		f.runAndKill(t, time.Duration(random.Float64()*float64(f.maxKillDelay)))
		switch current := takeSnapshot(t, f.dir); {
		case maps.Equal(current, f.initial):
			counts["untouched"]++
		case maps.Equal(current, f.complete):
			counts["complete"]++
		default:
			counts["partial"]++
		}
		if strings.Contains(fixture.Read(f.dir, ".env"), fixture.Key) && !strings.Contains(fixture.Read(f.dir, ".gitignore"), ".env") {
			t.Fatal("the key was left in a file that git would commit")
		}
		f.requireExactUndo(t)
	}
	t.Log(counts)
}

// testFullDisk gives each run its own file system, with a number of free blocks for the project and the journal.
func (f *faultTarget) testFullDisk(t *testing.T) {
	const script = `initial=$1 complete=$2 wizard=$3 && cd "$4" && export XDG_STATE_HOME="$4/state" && cp -R "$initial" app &&
		head -c $(($5 * 4096)) /dev/zero >free && { cat /dev/zero >filler 2>/dev/null; rm free; } && shift 5 && cd app || exit
		"$wizard" "$@"; echo "exit status $?"; rm ../filler
		if diff -r "$initial" . >/dev/null; then echo untouched; elif diff -r "$complete" . >/dev/null; then echo complete; else echo partial; fi
		"$wizard" undo --yes >/dev/null 2>&1; diff -r "$initial" .`
	blockCounts := []int{40, 1, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20}
	disk, counts := t.TempDir(), map[string]int{}
	for _, blockCount := range blockCounts[:min(len(blockCounts), f.runCount+1)] {
		output := runProgram(t, f.dir, slices.Concat([]string{"env", "-i"}, f.wizard.Env, []string{
			"bwrap", "--dev-bind", "/", "/", "--size", "1048576", "--tmpfs", disk, "sh", "-c", script, "sh", f.dir, f.completeDir, f.wizard.Path, disk, fmt.Sprint(blockCount),
		}, f.args)...)
		words := strings.Fields(output)
		state := words[len(words)-1]
		if counts[state]++; state != "complete" {
			assertContains(t, output, "no space left on device")
			assertNotContains(t, output, "exit status 0")
		}
	}
	if t.Log(counts); counts["complete"] == 0 || counts["untouched"] == 0 {
		t.Error("blockCounts must include one that is sufficient and one that is not")
	}
}

// testConcurrentRuns requires that two runs at once have the effect of one.
func (f *faultTarget) testConcurrentRuns(t *testing.T) {
	pairCount := max(1, f.runCount/5)
	for range pairCount {
		var group sync.WaitGroup
		for range 2 {
			group.Go(func() { f.wizard.JSON(t.Context(), f.dir, slices.Clone(f.args)...) })
		}
		group.Wait()
		if diff := cmp.Diff(f.complete, takeSnapshot(t, f.dir)); diff != "" {
			t.Fatalf("the result differs from that of one run:\n%s", diff)
		}
		f.requireExactUndo(t)
	}
	t.Log(pairCount, "pairs")
}
