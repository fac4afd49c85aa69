package recipe

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
)

// UninstallPlan removes the SDK from an app.
type UninstallPlan struct {
	Plan
	// Remaining lists the user's code that still depends on the SDK or on a generated file.
	Remaining []Usage
	// KeepsSDK is set if that code requires the SDK's package.
	KeepsSDK bool
	// RetentionNotes explain what the plan keeps for other code.
	RetentionNotes []string
}

// BuildUninstallPlan plans the removal of the SDK from the app's current files. The app still builds
// afterwards. If an init call cannot be removed, the plan is empty, because that call needs every other feature.
func BuildUninstallPlan(ctx context.Context, repo *project.Repo, app *framework.App, settings config.Settings) (*UninstallPlan, error) {
	p := newPlanner(ctx, repo, app, settings)
	p.refreshTrace()
	if p.hasInitCall() && p.checkSharedSDK() != nil && len(p.findGeneratedModules()) == 0 {
		p.addNote("The app uses %s for another service.", app.GetSDK().Name())
		return &UninstallPlan{Plan: p.Plan}, nil
	}
	if err := p.removeFeatures(); err != nil {
		return nil, err
	}
	if initCalls := p.listRemainingInitCalls(); len(initCalls) > 0 {
		p = newPlanner(ctx, repo, app, settings)
		p.addNote("Nothing can be removed, because this code initializes the SDK or requires the module that does.")
		return &UninstallPlan{Plan: p.Plan, Remaining: initCalls, KeepsSDK: true}, nil
	}
	sdkReferences := p.findPackageReferences(app.GetSDK().Name())
	sdkReferences = slices.DeleteFunc(sdkReferences, func(ref reference) bool { return !fspath.Contains(app.Dir, ref.file) || !p.isOwnFile(ref.file) })
	stubReferences := findReferences(p.Repo, app, func(ref reference) bool { return hasGeneratedName(ref.target) && isStub(p.Repo.ReadText(ref.target)) })
	remaining := append(p.listUsages(slices.Concat(sdkReferences, stubReferences)), p.listGlobalUsages()...)
	plan, err := p.finishPlan()
	if err != nil {
		return nil, err
	}
	return &UninstallPlan{Plan: *plan, Remaining: remaining, KeepsSDK: len(sdkReferences) > 0, RetentionNotes: p.retentionNotes}, nil
}

// listRemainingInitCalls locates the calls in the files on disk, because the plan that leaves them is discarded.
func (p *planner) listRemainingInitCalls() []Usage {
	p.refreshTrace()
	var usages []Usage
	for _, call := range p.trace.InitCalls {
		file := call.At.File.Path
		if !call.Reached && !p.isOwnFile(file) {
			continue
		}
		importers := findReferences(p.Repo, p.App, func(ref reference) bool { return ref.target == file })
		if hasGeneratedName(file) && len(importers) > 0 {
			usages = append(usages, p.listUsages(importers)...)
		} else if p.checkSharedSDK() == nil {
			usages = append(usages, newUsage(p.trace.Repo, file, call.At.Node.Pos))
		}
	}
	if len(p.trace.InitCalls) == 0 {
		if usage, ok := p.findUntracedInit(); ok {
			usages = append(usages, usage)
		}
	}
	for i, usage := range usages {
		text := p.disk.ReadText(fspath.Join(p.disk.Dir, usage.File))
		if offset := strings.Index(text, usage.Source); offset >= 0 {
			usages[i].Line = source.GetLineNumber(text, offset)
		}
	}
	return slices.Compact(usages)
}

// listUsages returns the line of each reference, and each line that uses a name that it imports.
func (p *planner) listUsages(references []reference) []Usage {
	var usages []Usage
	for _, ref := range references {
		offsets := []int{ref.offset}
		_, dependency, _ := findImport(p.Repo, ref)
		for symbol := range dependency.Bindings {
			offsets = append(offsets, findInCode(p.Repo.ReadText(ref.file), symbol.Name)...)
		}
		for _, offset := range offsets {
			usages = append(usages, newUsage(p.Repo, ref.file, offset))
		}
	}
	slices.SortFunc(usages, func(a, b Usage) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return slices.Compact(usages)
}

// deleteGeneratedFile deletes a file, and the .gitignore exception that an install may have added for it.
// An exception directly after an env rule stays, because project templates have that for .env.example.
func (p *planner) deleteGeneratedFile(file string) {
	p.deleteFile(file)
	ignoreFile := path.Join(path.Dir(file), ".gitignore")
	previous := ""
	kept := source.RemoveLines(p.Repo.ReadText(ignoreFile), func(line string) bool {
		followsEnvRule := strings.Contains(line, ".env") && strings.Contains(previous, ".env")
		previous = line
		return strings.TrimSpace(line) == "!"+path.Base(file) && !followsEnvRule
	})
	switch kept {
	case p.Repo.ReadText(ignoreFile):
	case "":
		p.deleteFile(ignoreFile)
	default:
		p.writeFile(ignoreFile, kept)
	}
}
