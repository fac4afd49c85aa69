// Command differential compares the verdict of `wizard check` with what a production build sends in a browser,
// on generated variations of a Vite app. It fails if they disagree on any variation.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
)

// maxCombinationCount is below the number of pairs of options.
const maxCombinationCount = 900

func main() {
	modules := flag.String("modules", "", "a node_modules directory with the dependencies in bench/differential/package.json")
	seed := flag.Uint64("seed", 1, "selects the combinations")
	combinationCount := flag.Int("combinations", 60, "the number of random pairs of options")
	filter := flag.String("run", "", "run only the variations whose name contains this text")
	flag.Parse()
	if *modules == "" || *combinationCount > maxCombinationCount {
		log.Fatalf("-modules is required, and -combinations must be at most %d; run `just differential`", maxCombinationCount)
	}
	variations := slices.DeleteFunc(generateVariations(*seed, *combinationCount), func(app fixture.Project) bool { return !strings.Contains(app.Name, *filter) })
	if err := compareAll(variations, *modules); err != nil {
		log.Fatal(err)
	}
}

type runner struct {
	wizard           fixture.Wizard
	browser          *browser.Browser
	scratch, modules string
}

type result struct{ isSuccess, sendsEvents bool }

func compareAll(variations []fixture.Project, modules string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scratch, err := os.MkdirTemp("", "wizard-differential-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	r := &runner{scratch: scratch, modules: modules}
	if r.wizard, err = fixture.Build(ctx, scratch); err != nil {
		return err
	}
	if r.browser, err = browser.Launch(ctx, browser.Options{Offline: true}); err != nil {
		return err
	}
	defer r.browser.Close()

	results := make([]result, len(variations))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(3)
	for i, app := range variations {
		group.Go(func() (err error) {
			if results[i], err = r.compareVerdict(groupCtx, app); err != nil {
				return fmt.Errorf("%s: %w", app.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	counts := map[result]int{}
	for _, outcome := range results {
		counts[outcome]++
	}
	agreementCount := counts[result{true, true}] + counts[result{false, false}]
	fmt.Printf("| `check` | Sends events | Sends nothing |\n|---|--:|--:|\n| `success` | %d | %d |\n| other | %d | %d |\n\nAgreement: %d of %d\n",
		counts[result{true, true}], counts[result{true, false}], counts[result{false, true}], counts[result{false, false}], agreementCount, len(results))
	if agreementCount < len(results) {
		return errors.New("check and the browser disagree; see the lines marked MISMATCH")
	}
	return nil
}

func (r *runner) compareVerdict(ctx context.Context, app fixture.Project) (result, error) {
	dir := filepath.Join(r.scratch, app.Name)
	defer os.RemoveAll(dir)
	if err := errors.Join(app.Write(dir), os.Symlink(r.modules, filepath.Join(dir, "node_modules"))); err != nil {
		return result{}, err
	}
	report := r.wizard.JSON(ctx, dir, "check", "--no-project-checks")
	if report.Status == "" {
		return result{}, errors.New(report.Error)
	}
	if err := r.buildVariation(ctx, dir, app); err != nil {
		return result{}, err
	}
	outcome := result{isSuccess: report.Status == "success"}
	var err error
	if outcome.sendsEvents, err = r.sendsEvents(ctx, filepath.Join(dir, "dist")); err != nil {
		return outcome, err
	}
	marker := "ok"
	if outcome.isSuccess != outcome.sendsEvents {
		marker = "MISMATCH"
	}
	log.Printf("%s %s: sends events: %v; %s %s", marker, app.Name, outcome.sendsEvents, report.Status, report.FormatFirstProblem())
	return outcome, nil
}

// buildVariation runs the app's build script directly, which saves the start-up of npm.
func (r *runner) buildVariation(ctx context.Context, dir string, app fixture.Project) error {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	if err := json.Unmarshal([]byte(app.Files["package.json"]), &manifest); err != nil {
		return err
	}
	words := strings.Fields(manifest.Scripts["build"])
	command := exec.CommandContext(ctx, filepath.Join(r.modules, ".bin", words[0]), append(words[1:], "--minify=false")...)
	command.Dir, command.Env = dir, r.wizard.Env
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// sendsEvents reports whether the page in dist posts a full snapshot with the fixture's key to the fixture's URL.
func (r *runner) sendsEvents(ctx context.Context, dist string) (bool, error) {
	const loadTimeout, quietPeriod = time.Minute, 2 * time.Second
	server := httptest.NewServer(http.FileServer(http.Dir(dist)))
	defer server.Close()
	page, err := r.browser.NewPage(browser.PageOptions{LoopbackOnly: true})
	if err != nil {
		return false, err
	}
	defer page.Close()
	if _, err := page.Open(server.URL, loadTimeout); err != nil {
		return false, err
	}
	if page.WaitUntilIdle(ctx, quietPeriod); !page.GetSDKState().IsStarted {
		return false, ctx.Err()
	}
	page.WaitUntil(ctx, browser.SDKSendTimeout, func() bool { page.FlushSDK(); return page.GetObservations().FindSnapshot() != nil })
	snapshot := page.GetObservations().FindSnapshot()
	return snapshot != nil && snapshot.Key == fixture.Key && snapshot.BaseURL == fixture.URL, ctx.Err()
}
