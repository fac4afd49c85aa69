package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/lab"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/report"
	"github.com/example/hbwizard/internal/repo/project"
)

func newLabRunCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run [lab]",
		Short:   "Run a lab and store its evidence",
		Example: "  wizard lab run first-run\n  wizard lab run recording --app-url http://localhost:3000\n  wizard lab run checkout --env-file .env.lab --shard 1/2",
	}
	options := addLabFlags(sys, cmd)
	return configureLabCommand(sys, cmd, func(ctx context.Context, repo *project.Repo) error {
		run, err := startLab(sys, repo, *options)
		if err != nil {
			return err
		}
		defer run.Close()
		return executeLab(ctx, sys, run)
	})
}

func startLab(sys *System, repo *project.Repo, options lab.Options) (*lab.Run, error) {
	opened, err := lab.Open(repo, options)
	if err != nil {
		return nil, err
	}
	run, err := opened.Start()
	if err == nil {
		sys.printf("%s\n%s", opened.Lab.Title, formatLabWarnings(opened))
	}
	return run, err
}

func executeLab(ctx context.Context, sys *System, run *lab.Run) error {
	result, err := run.Execute(ctx)
	if err != nil {
		return err
	} else if ctx.Err() != nil {
		return fmt.Errorf("interrupted; the evidence so far is in %s", run.GetPath(""))
	}
	return writeRunResult(sys, run.Bundle, result)
}

func writeRunResult(sys *System, b *bundle.Bundle, run bundle.Run) error {
	review := report.Summarize(run)
	text, isPrinted := "\n", map[string]bool{}
	for _, finding := range review.Findings {
		if !isPrinted[finding.Message] { // an app that did not start fails every lane with the same message
			text += fmt.Sprintf("%s: %s\n  %s\n\n", finding.Lane, finding.Reason, strings.ReplaceAll(finding.Message, "\n", "\n  "))
		}
		isPrinted[finding.Message] = true
	}
	text += fmt.Sprintf("%s: %s\nObserver: %s\n", run.Verdict, review.Summary, b.GetPath(bundle.ObserverFile))
	status := statusOf(run.Verdict == bundle.Pass || run.Verdict == bundle.DryRun)
	return sys.writeResult(labRunDocument{
		Status: status, Run: run.ID, Verdict: run.Verdict, Synthetic: run.Synthetic, Summary: review.Summary, Findings: review.Findings,
		Gaps: review.Gaps, Warnings: run.Warnings, Lanes: run.Lanes, Bundle: b.GetPath(""), Observer: b.GetPath(bundle.ObserverFile),
	}, text, status)
}
