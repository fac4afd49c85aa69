package harness

import (
	"github.com/example/hbwizard/internal/analysis/consent"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/ingest"
)

// Project is what the project's files determine about the running app.
type Project struct {
	Repo   *project.Repo
	App    *framework.App // nil if only the URL is known
	Config ingest.Config
	// Module is nil for a hand-written install.
	Module *trace.GeneratedModule
	// InitCall is nil if the app has none.
	InitCall *trace.InitCall
	// Banner is nil if the app has no consent manager or banner.
	Banner *consent.Detection
}

func readProject(repo *project.Repo, app *framework.App, getenv func(string) string) Project {
	p := Project{Repo: repo, App: app}
	if app != nil && app.UnsupportedReason == "" {
		t := trace.AnalyzeApp(repo, app)
		p.Config, p.Module, p.Banner = ingest.ReadConfig(t, getenv), t.FindGeneratedModule(), consent.Detect(t)
		if len(t.InitCalls) > 0 {
			p.InitCall = t.InitCalls[0]
		}
	}
	return p
}
