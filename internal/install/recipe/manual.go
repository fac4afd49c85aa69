package recipe

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/internal/repo/project"
)

// ListManualSteps returns the manual install steps for a user or an agent, in Markdown.
func ListManualSteps(ctx context.Context, repo *project.Repo, app *framework.App) []string {
	return newPlanner(ctx, repo, app, config.Settings{}).listManualSteps()
}

func (p *planner) newUnsupportedError(reason string) *UnsupportedError {
	app, err := p.App.Redetect(p.disk)
	if err != nil {
		app = p.App
	}
	return &UnsupportedError{Reason: reason, Steps: newPlanner(p.ctx, p.disk, app, p.Settings).listManualSteps()}
}

// BuildModulePlan plans the dependencies and the generated files, but no edit of an entry or an env file.
// It also returns the manual steps that remain. It is for an app that BuildPlan does not support.
func BuildModulePlan(ctx context.Context, repo *project.Repo, app *framework.App, settings config.Settings) (*Plan, []string, error) {
	p := newPlanner(ctx, repo, app, settings)
	p.refreshTrace()
	if call := p.findInitCall(); call != nil {
		return nil, nil, fmt.Errorf("%s already initializes the SDK, so no module was added; run `wizard check` to see what it lacks", repo.DisplayPath(call.At.File.Path))
	}
	if err := cmp.Or(p.checkNoOtherInit(), p.configureFeatures(listFeatures()), p.addDependencies()); err != nil {
		return nil, nil, err
	}
	module, files := p.generateFiles()
	steps := p.listStepsAfterModule(module)
	p.writeGeneratedFiles(files)
	plan, err := p.finishPlan()
	return plan, steps, err
}

func (p *planner) listManualSteps() []string {
	module, files := p.generateFiles()
	command := "wizard add-module"
	if root := p.Repo.DisplayPath(p.App.Dir); root != "." {
		command += fmt.Sprintf(" --app %q", root)
	}
	for _, option := range [][2]string{{"privacy", p.Privacy}, {"consent", p.Consent}, {"record", p.Record}} {
		if option[1] != "" {
			command += " --" + option[0] + " " + option[1]
		}
	}
	var names []string
	for _, file := range files {
		names = append(names, p.Repo.DisplayPath(file.path))
	}
	first := fmt.Sprintf("Create `%s`, and add %s: run `%s`, or call the MCP tool %s with module set to true.",
		strings.Join(names, "`, `"), p.App.GetSDK().Name(), command, mcpspec.AddSDKPackage)
	return append([]string{first}, p.listStepsAfterModule(module)...)
}

func (p *planner) listStepsAfterModule(module framework.Module) []string {
	sdk, env, strategy := p.App.GetSDK(), p.App.Env, p.App.InitStrategy
	configStep := "Put the project key and the ingestion URL into `" + framework.ConfigModule + "`."
	if p.App.Site != nil {
		return append(p.listSiteSteps(module), configStep)
	}
	var steps []string
	for _, entryEdit := range strategy.EntryEdits {
		module.Specifier = p.getSpecifier(entryEdit.File, module.Path)
		steps = append(steps, fmt.Sprintf("In `%s`, %s", p.Repo.DisplayPath(entryEdit.File), entryEdit.FormatManualStep(module)))
	}
	if strategy.Module == "" {
		steps = append(steps, "Import `"+p.Repo.DisplayPath(module.Path)+"` from a script that every page loads in the browser.")
	}
	if !env.HasLoader() {
		return append(steps, configStep)
	}
	file := env.Files[0]
	if strings.Contains(strings.Join(env.Files, " "), ".env.local") && env.ExcludedFile == "" {
		file = ".env.local"
	}
	return append(steps, fmt.Sprintf("Set `%s` and `%s` in `%s`, and keep that file out of git (`git rm --cached` it if it is tracked).",
		env.Prefixes[0]+sdk.KeyVariable, env.Prefixes[0]+sdk.URLVariable,
		p.Repo.DisplayPath(path.Join(env.Dir, strings.ReplaceAll(file, "{mode}", "{development,production}")))))
}

// FormatSteps renders steps as a Markdown list.
func FormatSteps(steps []string) string {
	var list strings.Builder
	for i, step := range steps {
		indented := strings.ReplaceAll(strings.ReplaceAll(step, "\n", "\n   "), "\n   \n", "\n\n")
		fmt.Fprintf(&list, "%d. %s\n", i+1, indented)
	}
	return list.String()
}
