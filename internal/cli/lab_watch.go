package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/lab"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/observer"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/repo/project"
)

type labWatcher struct {
	sys    *System
	runID  string
	port   int
	noOpen bool
	server *observer.Server // nil with --json --no-open
}

func newLabWatchCommand(sys *System) *cobra.Command {
	w := &labWatcher{sys: sys}
	cmd := &cobra.Command{
		Use:     "watch [lab]",
		Short:   "Run a lab and follow it in the observer",
		Example: "  wizard lab watch recording\n  wizard lab watch --run latest\n  wizard lab watch first-run --json --no-open",
	}
	options := addLabFlags(sys, cmd)
	cmd.Flags().StringVar(&w.runID, "run", "", "show the stored run with this `id`, or latest, and run nothing")
	cmd.Flags().IntVar(&w.port, "port", 0, "serve on this `port` of 127.0.0.1 (default any free one)")
	cmd.Flags().BoolVar(&w.noOpen, "no-open", false, "do not open a browser; with --json, write the page and exit")
	return configureLabCommand(sys, cmd, func(ctx context.Context, repo *project.Repo) error { return w.watchLab(ctx, repo, *options) })
}

func (w *labWatcher) watchLab(ctx context.Context, repo *project.Repo, options lab.Options) (err error) {
	if w.runID != "" && options.Name != "" {
		return errors.New("pass either a lab to run or --run, not both")
	}
	if !w.sys.json || !w.noOpen {
		if w.server, err = observer.Listen(w.port); err != nil {
			return err
		}
		defer w.server.Close()
	}
	if w.runID != "" {
		return w.watchStoredRun(ctx, repo)
	}
	run, err := startLab(w.sys, repo, options)
	if err != nil {
		return err
	}
	defer run.Close()
	return w.serveBundle(ctx, run.Bundle, func() error { return executeLab(ctx, w.sys, run) })
}

func (w *labWatcher) watchStoredRun(ctx context.Context, repo *project.Repo) error {
	b, err := bundle.Open(repo.Dir, w.runID)
	if err != nil {
		return err
	}
	defer b.Close()
	// An unfinished run has no checksums to verify, and a killed one never wrote its page.
	run, err := b.ReadRun()
	if err != nil || !run.FinishedAt.IsZero() {
		run, err = readValidRun(b)
	} else if run.Verdict != bundle.Unfinished {
		var page []byte
		if page, err = observer.RenderPage(run, b.ReadFile); err == nil {
			err = b.WriteFile(bundle.ObserverFile, page)
		}
	}
	if err != nil {
		return err
	}
	return w.serveBundle(ctx, b, func() error { return writeRunResult(w.sys, b, run) })
}

// serveBundle serves the observer while getResult runs, and then until ctx is cancelled.
func (w *labWatcher) serveBundle(ctx context.Context, b *bundle.Bundle, getResult func() error) error {
	if w.server == nil {
		return getResult()
	}
	w.server.ServeBundle(b)
	defer w.server.Close() // while b is open
	w.sys.printf("Watch at %s\n", w.server.URL)
	if !w.noOpen {
		process.OpenURL(w.server.URL)
	}
	err := getResult()
	if err == nil || errors.Is(err, errUnsuccessful) {
		w.sys.printf("Still serving %s. Press Ctrl-C to stop.\n", w.server.URL)
		<-ctx.Done()
	}
	return err
}
