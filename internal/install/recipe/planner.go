package recipe

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
)

// planner builds a plan. Its Repo has the planned changes as an overlay.
type planner struct {
	Plan
	config.Settings
	ctx   context.Context
	disk  *project.Repo // without this plan's overlay
	trace *trace.Trace
	// connectsConsentManager is set if the gate was selected by detection, not by --consent manual.
	connectsConsentManager bool
	// modulePath is the generated module, new or existing, once initFeature has run. It is empty if the init call is hand-written.
	modulePath string
	// originalCall is the app's init call before any repair; nil on a first install.
	originalCall   *trace.InitCall
	retentionNotes []string
	envSymlinks    map[string]string // from an env file to the symlink through which the build reads it
}

func newPlanner(ctx context.Context, repo *project.Repo, app *framework.App, settings config.Settings) *planner {
	plan := Plan{Repo: repo, App: app, Manager: repo.DetectManager(app.Package.Dir, settings.PackageManager), key: settings.Key}
	return &planner{Plan: plan, Settings: settings, ctx: ctx, disk: repo, envSymlinks: map[string]string{}}
}

func (p *planner) finishPlan() (*Plan, error) {
	p.Changes = slices.DeleteFunc(p.Changes, hasNoEffect)
	for _, change := range p.Changes {
		if _, err := p.disk.ReadFile(change.Path); err != nil && !change.New {
			return nil, p.newUnsupportedError(err.Error())
		}
		if _, err := fspath.ResolveWithinRoot(p.Repo.Root, change.Path); err != nil {
			return nil, p.newUnsupportedError(err.Error())
		}
	}
	p.Repo, p.resultRepo = p.disk, p.Repo
	return &p.Plan, nil
}

func (p *planner) refreshTrace() { p.trace = trace.AnalyzeApp(p.Repo, p.App) }

// redetectApp detects the app again after its config or entries changed.
func (p *planner) redetectApp() error {
	app, err := p.App.Redetect(p.Repo)
	if err != nil {
		return p.newUnsupportedError("the app was no longer recognised with the planned changes")
	}
	p.App = app
	return nil
}

// setOverlayFile makes text visible to later steps without planning to write it.
func (p *planner) setOverlayFile(file, text string) {
	p.Repo = p.Repo.WithOverlay(map[string]string{file: text})
	if p.trace != nil {
		p.trace.Repo = p.trace.Repo.WithOverlay(map[string]string{file: text})
	}
}

// writeFile plans a file's content. The returned pointer is valid until the next change is planned.
func (p *planner) writeFile(file, text string) *changeset.Change {
	i := slices.IndexFunc(p.Changes, func(change changeset.Change) bool { return change.Path == file })
	if i < 0 {
		i = len(p.Changes)
		p.Changes = append(p.Changes, changeset.Change{Path: file, Before: p.disk.ReadText(file), New: !p.disk.IsFile(file)})
	}
	p.Changes[i].After, p.Changes[i].Delete = text, false
	p.setOverlayFile(file, text)
	return &p.Changes[i]
}

// writeFiles is writeFile for many files, of which it skips the unchanged ones. It copies the overlay only once.
func (p *planner) writeFiles(texts map[string]string) {
	maps.DeleteFunc(texts, func(file, text string) bool { return p.Repo.IsFile(file) && text == p.Repo.ReadText(file) })
	p.Changes = slices.DeleteFunc(p.Changes, func(change changeset.Change) bool { _, isReplaced := texts[change.Path]; return isReplaced })
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		p.Changes = append(p.Changes, changeset.Change{Path: file, Before: p.disk.ReadText(file), After: texts[file], New: !p.disk.IsFile(file)})
	}
	p.Repo, p.trace.Repo = p.Repo.WithOverlay(texts), p.trace.Repo.WithOverlay(texts)
}

// deleteFile plans the deletion of a file, if it exists.
func (p *planner) deleteFile(file string) {
	p.writeFile(file, "").Delete = true
	p.Repo, p.trace.Repo = p.Repo.WithoutFiles(file), p.trace.Repo.WithoutFiles(file)
}

// editFile plans edits to a script. It returns false if there are none, or if the result does not parse.
func (p *planner) editFile(file string, edits ...source.Edit) bool {
	text := source.Apply(p.Repo.ReadText(file), edits...)
	if _, err := source.Parse(file, text); err != nil || len(edits) == 0 {
		return false
	}
	p.writeFile(file, text)
	return true
}

func (p *planner) addNote(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// addRetentionNote explains once why an uninstall keeps something.
func (p *planner) addRetentionNote(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.retentionNotes, note) {
		p.retentionNotes = append(p.retentionNotes, note)
	}
}

// tryChanges runs step, and discards what it planned if it returns false.
func (p *planner) tryChanges(step func() bool) bool {
	saved, savedTrace := *p, *p.trace
	saved.Changes, saved.trace = slices.Clone(p.Changes), &savedTrace
	succeeded := step()
	if !succeeded {
		*p = saved
	}
	return succeeded
}
