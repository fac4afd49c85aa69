// Command accuracy installs the SDK in each fixture app with the real CLI and
// grades the result, including what a production build sends from a browser.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
)

type options struct {
	agent         string
	jobCount      int
	workDirectory string
}

func main() {
	var o options
	flag.StringVar(&o.agent, "agent", "builtin", "the value of the wizard's --agent flag")
	flag.IntVar(&o.jobCount, "jobs", 2, "the number of apps to grade concurrently")
	flag.StringVar(&o.workDirectory, "work-dir", "", "keep each app in this directory, and reuse its node_modules in the next run")
	flag.Parse()
	if err := runBench(o, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func runBench(o options, appNames []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	tempDirectory, err := os.MkdirTemp("", "wizard-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tempDirectory)
	wizard, err := fixture.Build(ctx, tempDirectory)
	if err != nil {
		return err
	}
	for _, variable := range fixture.NoTelemetryVariables {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	chrome, err := browser.Launch(ctx, browser.Options{Path: os.Getenv(config.BrowserVariable), Offline: true})
	if err != nil {
		return err
	}
	defer chrome.Close()

	apps := slices.DeleteFunc(fixture.LoadProjects("apps/*"), func(app fixture.Project) bool { return len(appNames) > 0 && !slices.Contains(appNames, app.Name) })
	rows := make([]string, len(apps))
	var group errgroup.Group
	group.SetLimit(o.jobCount)
	for i, app := range apps {
		group.Go(func() error {
			trial := &trial{ctx: ctx, wizard: wizard, chrome: chrome, app: app, agent: o.agent, root: filepath.Join(o.workDirectory, app.Name)}
			if o.workDirectory == "" {
				trial.root = filepath.Join(tempDirectory, app.Name)
				defer os.RemoveAll(trial.root)
			}
			rows[i] = trial.run()
			log.Println(rows[i])
			return trial.err
		})
	}
	err = group.Wait()
	fmt.Printf("| %s |\n|%s\n%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)), strings.Join(rows, "\n"))
	return err
}
