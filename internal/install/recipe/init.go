package recipe

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/config"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/rules"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/syntax/source"
)

// initFeature is the init call: a generated module and its imports, or the user's own code.
var initFeature = feature{detect: (*planner).hasInitCall, add: (*planner).addInit, update: (*planner).updateInit, remove: (*planner).removeInit, isEssential: true}

// findInitCall returns the best init call that creates the SDK itself, or nil.
func (p *planner) findInitCall() *trace.InitCall {
	for _, call := range p.trace.InitCalls {
		if !call.IsDelegated() {
			return call
		}
	}
	return nil
}

func (p *planner) hasInitCall() bool { return p.findInitCall() != nil }

func (p *planner) addInit() error {
	if err := p.checkNoOtherInit(); err != nil {
		return err
	}
	p.replaceStubs()
	return p.addInitModule()
}

// checkNoOtherInit returns an error if the project may have an init call that the tracer did not find.
func (p *planner) checkNoOtherInit() error {
	for _, file := range slices.Sorted(maps.Keys(p.trace.ParseErrors)) {
		return p.newUnsupportedError(fmt.Sprintf("%s may initialize the SDK already, but cannot be parsed (%v)", p.Repo.DisplayPath(file), p.trace.ParseErrors[file]))
	}
	if len(p.trace.ScriptTagPages) > 0 {
		return p.newUnsupportedError(p.Repo.DisplayPath(p.trace.ScriptTagPages[0]) + " already initializes the SDK from a script tag, which you would have to remove first")
	}
	if usage, ok := p.findUntracedInit(); ok {
		return &UnsupportedError{
			Reason: fmt.Sprintf("%s:%d may initialize the SDK already, and a second init call would bypass its options and any consent check", usage.File, usage.Line),
			Steps:  []string{"Keep that code, and add no second init call. To get the generated module instead, remove the code and run `wizard` again."},
		}
	}
	return nil
}

func (p *planner) updateInit() error {
	if err := p.checkSharedSDK(); err != nil {
		return err
	}
	p.repairInit()
	if module := p.trace.FindGeneratedModule(); module != nil {
		return p.updateModuleOptions(module)
	}
	err := p.upgradeReleasedModule()
	if p.modulePath == "" && p.Privacy+p.Record != "" {
		p.addNote("--privacy and --record apply only to the generated module, so %s stays as it is.", p.Repo.DisplayPath(p.findInitCall().At.File.Path))
	}
	return err
}

// checkSharedSDK rejects an app that uses the SDK's package for another service, whose key must not be replaced.
func (p *planner) checkSharedSDK() error {
	if !p.App.GetSDK().Shared {
		return nil
	}
	for _, call := range p.trace.InitCalls {
		for _, read := range p.trace.ResolveOrigins(call.GetArgument(call.Key)).Reads {
			if framework.IsAPIKeyVariable(read.Name) {
				return nil
			}
		}
	}
	return p.newUnsupportedError("the app already uses " + p.App.GetSDK().Name() + " for another service, in " + p.Repo.DisplayPath(p.trace.InitCalls[0].At.File.Path))
}

// repairInit applies the fixes that the rules suggest. It never adds a second init call.
func (p *planner) repairInit() {
	const maxRepairs = 20
	for range maxRepairs {
		diagnostics := rules.Diagnose(p.trace, rules.Options{})
		i := slices.IndexFunc(diagnostics, func(diagnostic rules.Diagnostic) bool { return diagnostic.SuggestedFix != nil })
		if i < 0 || !p.Repo.IsFile(diagnostics[i].SuggestedFix.File) || !p.editFile(diagnostics[i].SuggestedFix.File, diagnostics[i].SuggestedFix.Edits...) {
			break
		}
		p.addNote("Repair in %s: %s", diagnostics[i].FormatLocation(), diagnostics[i].Message)
		p.refreshTrace()
	}
	if call := p.trace.InitCalls[0]; !call.Reached && !p.App.IsServerOnly(call.At.File.Path) && !source.IsMarkup(call.At.File.Path) {
		p.tryChanges(func() bool { return p.importUnreachableModule(call.At.File.Path) })
	}
}

// importUnreachableModule imports a module that no entry loads, if that is enough to run its init call.
func (p *planner) importUnreachableModule(file string) bool {
	switch strategy := p.App.InitStrategy; {
	case p.App.Site != nil || strategy.UnsupportedReason != "" || strategy.RunsDuringSSR || p.Consent == config.ConsentManual || p.mayBeLoadedIndirectly(file):
		return false
	case len(strategy.EntryEdits) > 0:
		if p.applyEntryEdits(strategy.EntryEdits, framework.Module{Path: file}) != nil {
			return false
		}
	case strategy.Loader != "" && strategy.LoaderTemplate == "":
		module := strategy.Loader + strings.TrimSuffix(path.Ext(file), "x")
		p.writeFile(module, p.detectStyle().Format("import '"+p.getSpecifier(module, file)+"';\n"))
	}
	if p.redetectApp() != nil {
		return false
	}
	p.refreshTrace()
	p.addNote("%s already initializes the SDK, but nothing imported it.", p.Repo.DisplayPath(file))
	return len(p.trace.ListActiveInitCalls()) > 0
}
