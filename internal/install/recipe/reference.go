package recipe

import (
	"context"
	"fmt"
	"os"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/repo/project"
)

// BuildReferenceDiff returns the recipe's own diff on a framework's minimal app, so it cannot diverge from what an install does.
func BuildReferenceDiff(ctx context.Context, f *framework.Framework) (string, error) {
	dir, err := os.MkdirTemp("", "wizard-reference-")
	if err != nil {
		return "", err
	}
	defer process.RemoveOnExit(dir)()
	repo, err := project.Open(dir)
	if err != nil {
		return "", err
	}
	files := map[string]string{}
	for name, content := range f.Sample {
		files[repo.Dir+"/"+name] = content + "\n"
	}
	repo = repo.WithOverlay(files)
	app, err := framework.Select(repo, framework.Selector{Root: "."})
	if err != nil || app.Framework != f {
		return "", fmt.Errorf("the sample of %s is not recognised", f.Title)
	}
	settings, _ := config.NewSettings("", "", true)
	plan, err := BuildPlan(ctx, repo, app, settings)
	if err != nil {
		return "", err
	}
	return plan.FormatDiff(), nil
}
