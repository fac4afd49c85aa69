// Package recipe plans an install: the packages to add and the files to change.
// It writes nothing, and returns the plan of a first install only if the planned files pass the rules.
package recipe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/rules"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// Plan is everything that an install will do.
type Plan struct {
	Repo     *project.Repo
	App      *framework.App
	Manager  project.Manager
	Commands [][]string // run in the package's directory, before the changes are written
	Changes  []changeset.Change
	Notes    []string
	Names    []string       // the variables that the app reads
	Expected finding.Report // the result of the rules on the planned files
	// NeedsKey is set when the app has no key and none was given. Such a plan can be shown, not applied.
	NeedsKey bool
	// HasPlaceholderKey is set when the app keeps a key from --local.
	HasPlaceholderKey bool
	IdentifyState     IdentifyState
	AuthDependency    string // the package that signs users in, if it is known
	// IsCheckoutSetup is set when the install is committed and this checkout lacks only the env values.
	IsCheckoutSetup bool

	key        string
	resultRepo *project.Repo
}

// IsEmpty reports whether there is nothing to do.
func (p *Plan) IsEmpty() bool { return len(p.Commands)+len(p.Changes) == 0 }

// FormatDiff returns the changes as a unified diff, with secrets redacted.
func (p *Plan) FormatDiff() string { return Plans{p}.FormatDiff() }

// UnsupportedError reports that no correct edit is statically known.
type UnsupportedError struct {
	Reason string
	Steps  []string // the manual steps, in Markdown
}

func (e *UnsupportedError) Error() string { return e.Reason }

// BuildPlan plans an install, or the update of an existing one. It may return an *UnsupportedError.
func BuildPlan(ctx context.Context, repo *project.Repo, app *framework.App, settings config.Settings) (*Plan, error) {
	p := newPlanner(ctx, repo, app, settings)
	if app.UnsupportedReason != "" {
		return nil, p.newUnsupportedError(app.UnsupportedReason)
	}
	p.refreshTrace()
	isFirstInstall := !p.hasInitCall()
	p.IsCheckoutSetup = p.isCheckoutSetup()
	if err := p.addFeatures(); err != nil {
		return nil, err
	}
	p.Expected = rules.CheckTrace(p.trace, rules.Options{})
	for _, found := range p.Expected.ErrorsAndWarnings() {
		if isFirstInstall && !slices.Contains(toleratedCodes, found.Code) {
			return nil, p.newUnsupportedError(fmt.Sprintf("the standard setup would not work here (%s: %s)", found.FormatLocation(), strings.TrimSuffix(found.Message, ".")))
		}
	}
	return p.finishPlan()
}

// isCheckoutSetup reports whether git tracks an init call whose key variable has no value here, and no option asks for a change.
func (p *planner) isCheckoutSetup() bool {
	call := p.findInitCall()
	if call == nil || p.Recording != (config.Recording{}) {
		return false
	}
	key, file := p.findValueSource(call.APIKey.Value), call.At.File.Path
	return key.read != nil && key.current == "" && git.GetPathStatuses(p.ctx, p.disk.Tree, file)[file].Tracked
}

// toleratedCodes are the findings that do not prevent a first install, because the user fixes them outside the generated code.
var toleratedCodes = []finding.Code{
	finding.CSPBlocksIngest,
	finding.DeployEnvMissing,
	finding.ConsentNotGated,
	finding.UserIDMissing,
}

// BuildDependencyPlan plans only the dependencies, for an agent that writes the init call itself.
func BuildDependencyPlan(ctx context.Context, repo *project.Repo, app *framework.App, settings config.Settings) (*Plan, error) {
	p := newPlanner(ctx, repo, app, settings)
	p.refreshTrace()
	if err := p.addDependencies(); err != nil {
		return nil, err
	}
	return p.finishPlan()
}
