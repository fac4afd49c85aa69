package recipe

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

// This file finds the code that the tracer does not understand. If there is any, an added init call
// or import could record users before their consent, or without the options of the existing call.

// findUntracedInit returns a line that may initialize the SDK, in an app for which the tracer found no init call.
func (p *planner) findUntracedInit() (Usage, bool) {
	if location, ok := p.trace.FindIndirectInit(); ok {
		return newUsage(p.Repo, location.File.Path, location.Node.Pos), true
	}
	for _, sdkImport := range p.trace.Imports {
		isUnknown := sdkImport.Star || sdkImport.Bindings == nil // a re-export of everything, or a dynamic import
		for symbol, name := range sdkImport.Bindings {
			isUnknown = isUnknown || p.trace.IsInitExport(name) && slices.Contains(slices.Collect(maps.Values(sdkImport.File.Exports)), symbol)
		}
		if isUnknown {
			return newUsage(p.Repo, sdkImport.File.Path, sdkImport.Pos), true
		}
	}
	markers := []string{"HumanBehaviorTracker.init", "HumanBehaviorTracker?.init", ".HumanBehaviorTracker", "/" + p.App.GetSDK().Name(), manifests.GetEnv().Global}
	for _, file := range p.Repo.FilterFiles(p.listAppSources(), markers...) {
		text := p.Repo.ReadText(file)
		for _, marker := range markers {
			if offsets := findInCode(text, marker); len(offsets) > 0 {
				return newUsage(p.Repo, file, offsets[0]), true
			}
		}
	}
	return Usage{}, false
}

// listAppSources returns the app's scripts and templates, without tests.
func (p *planner) listAppSources() []string {
	return slices.DeleteFunc(append(p.App.ListFiles(p.Repo), p.App.ListEntryFiles()...), func(file string) bool {
		return !source.IsCode(file) && !htmlpage.IsTemplate(file) && path.Ext(file) != ".mdx" || path.Base(file) == framework.SDKCopy || vfs.IsTestPath(fspath.Rel(p.App.Dir, file))
	})
}

// mayBeLoadedIndirectly reports whether the app may load module in a way that the tracer missed,
// or has stopped loading it on purpose: a string names it, even in a comment, or a specifier is computed.
func (p *planner) mayBeLoadedIndirectly(module string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(module, path.Ext(module)), "/index")
	pattern := regexp.MustCompile(`['"\x60/]` + regexp.QuoteMeta(path.Base(stem)) + `(/index)?(\.\w+)?['"\x60]` +
		`|\b(import|require)\s*\(\s*(/\*.*?\*/\s*)*([\w$(]|\x60[^\x60]*\$\{|['"][^'"]*['"]\s*\+)` +
		`|require\.context|import\.meta\.(glob|webpackContext)`)
	return slices.ContainsFunc(p.listAppSources(), func(file string) bool { return file != module && pattern.MatchString(p.Repo.ReadText(file)) })
}
