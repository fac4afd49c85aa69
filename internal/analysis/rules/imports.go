package rules

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/resolve"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// listUsedImports omits the files that the app never loads, unless it has no active init call.
func (p *pass) listUsedImports() []trace.Import {
	return slices.DeleteFunc(slices.Clone(p.Imports), func(sdkImport trace.Import) bool {
		_, loaded := p.RuntimeByFile[sdkImport.File.Path]
		return !loaded && len(p.ListActiveInitCalls()) > 0
	})
}

func checkDependency(p *pass) {
	if p.App.Site != nil && len(p.Imports) == 0 {
		return
	}
	name, dir := p.App.GetSDK().Name(), p.App.Dir
	if imports := p.listUsedImports(); len(imports) > 0 && p.Repo.FindDeclaringPackage(dir, name) == nil {
		dir = path.Dir(imports[0].File.Path) // a workspace package may import the SDK
	}
	manager := p.Repo.DetectManager(p.App.Package.Dir, "")
	switch declaringPackage := p.Repo.FindDeclaringPackage(dir, name); {
	case declaringPackage == nil:
		p.report(finding.MissingDependency, position{p.App.Package.GetManifestPath(), -1}, name+" is not among the dependencies.", "Run `"+manager.Name+" add "+name+"`.")
	case p.Repo.FindInstalledPackage(dir, name) == nil && !p.Repo.IsFile(path.Join(p.Repo.FindWorkspaceRoot(declaringPackage.Dir), ".pnp.cjs")):
		p.report(finding.NotInstalled, position{declaringPackage.GetManifestPath(), -1}, name+" is declared but not installed yet.", "Run `"+manager.Name+" install`.")
	}
}

// checkSyntax reports an error only for a file that the SDK initialization depends on.
func checkSyntax(p *pass) {
	parseErrors := maps.Clone(p.ParseErrors)
	for _, file := range p.SDKImporters {
		if _, err := p.Repo.ParseFile(file); err != nil && len(p.InitCalls) == 0 && !isUnsupportedSyntax(err) {
			parseErrors[file] = err
		}
	}
	for _, file := range slices.Sorted(maps.Keys(parseErrors)) {
		diagnostic := p.newDiagnostic(finding.SyntaxError, position{file, -1}, "This file cannot be parsed: "+parseErrors[file].Error()+".", "Correct the syntax.")
		if syntax, ok := errors.AsType[*source.SyntaxError](parseErrors[file]); ok {
			offset := len(strings.Join(strings.SplitAfter(p.Repo.ReadText(file), "\n")[:min(syntax.Line-1, strings.Count(p.Repo.ReadText(file), "\n"))], ""))
			diagnostic = p.newDiagnostic(finding.SyntaxError, position{file, offset}, "This file cannot be parsed: "+syntax.Message+".", diagnostic.Fix)
		}
		if isUnsupportedSyntax(parseErrors[file]) || len(p.ListActiveInitCalls()) > 0 && !slices.Contains(p.SDKImporters, file) {
			diagnostic.Code, diagnostic.Severity, diagnostic.Fix = finding.Undecided, finding.Note, proveHint
		}
		p.diagnostics = append(p.diagnostics, diagnostic)
	}
}

// checkTSConfigs reports only a note, because not every build reads them.
func checkTSConfigs(p *pass) {
	invalid := map[string]error{}
	for _, config := range p.Repo.FindTSConfigs(p.App.Dir) {
		maps.Copy(invalid, config.Invalid)
	}
	for _, file := range slices.Sorted(maps.Keys(invalid)) {
		p.report(finding.Undecided, position{file, -1}, "This file is not valid JSON ("+invalid[file].Error()+"), so its aliases and options were ignored.", "Correct it.")
	}
}

func isUnsupportedSyntax(err error) bool {
	syntax, ok := errors.AsType[*source.SyntaxError](err)
	return !ok || syntax.Unsupported
}

func checkImports(p *pass) {
	sdk := p.App.GetSDK()
	for _, sdkImport := range p.listUsedImports() {
		location := position{sdkImport.File.Path, sdkImport.Pos}
		subpath, _ := sdk.ParseSubpath(sdkImport.Specifier)
		installed := p.Repo.FindInstalledPackage(path.Dir(sdkImport.File.Path), sdk.Name())
		_, exported := sdk.Exports[subpath]
		if installed != nil && installed.Exports != nil {
			exported = len(resolve.ListExportedFiles(installed, subpath)) > 0
		}
		_, isLoaded := p.RuntimeByFile[sdkImport.File.Path]
		requiredPackage := sdk.BrokenSubpaths[subpath]
		switch {
		case sdkImport.File.Unbundled || isLoaded && p.isUnbundledSite():
			p.report(finding.UnresolvedSDKImport, location, "This script is served unbundled, so the browser cannot resolve "+sdkImport.Specifier+".",
				"Move the code into a module that the bundler processes.")
		case sdk.Exports == nil:
		case requiredPackage != "" && p.Repo.FindDeclaringPackage(p.App.Dir, requiredPackage) == nil && (installed == nil || !installed.HasDependency(requiredPackage)):
			p.reportSubpath(sdkImport, sdkImport.Specifier+" cannot load, because it needs "+requiredPackage+".")
		case !exported:
			p.reportSubpath(sdkImport, sdk.Name()+" does not export "+subpath+".")
		default:
			p.checkImportedNames(sdkImport, subpath, installed)
		}
	}
}

func (p *pass) reportSubpath(sdkImport trace.Import, message string) {
	sdk := p.App.GetSDK()
	replacement := sdk.Name()
	if slices.ContainsFunc(listUsedNames(sdkImport), func(name string) bool { return !slices.Contains(sdk.Exports["."], name) }) {
		replacement += "/react"
	}
	diagnostic := p.report(finding.UnresolvedSDKImport, position{sdkImport.File.Path, sdkImport.Pos}, message, "Import from "+replacement+".")
	diagnostic.SuggestedFix = &SuggestedFix{sdkImport.File.Path, []source.Edit{{Start: sdkImport.Pos + 1, End: source.FindLiteralEnd(sdkImport.File.Text, sdkImport.Pos) - 1, Text: replacement}}}
}

// listUsedNames omits types, which are never used as values.
func listUsedNames(sdkImport trace.Import) []string {
	var names []string
	for symbol, name := range sdkImport.Bindings {
		if symbol.Used && name != "*" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// checkImportedNames parses the installed SDK only for a name that the manifest does not list.
func (p *pass) checkImportedNames(sdkImport trace.Import, subpath string, installed *project.Package) {
	known, isInManifest := p.App.GetSDK().Exports[subpath]
	for _, name := range listUsedNames(sdkImport) {
		if !isInManifest || slices.Contains(known, name) {
			continue
		}
		if installed != nil && slices.ContainsFunc(resolve.ListExportedFiles(installed, subpath), func(entry string) bool {
			file, err := p.Repo.ParseFile(path.Join(installed.Dir, entry))
			return err == nil && file.Exports[name] != nil
		}) {
			continue
		}
		p.report(finding.UnresolvedSDKImport, position{sdkImport.File.Path, sdkImport.Pos}, fmt.Sprintf("%s has no export named %q.", sdkImport.Specifier, name),
			"Use "+p.App.GetSDK().Usage+" from "+p.App.GetSDK().Name()+", or the provider from "+p.App.GetSDK().Name()+"/react.")
	}
}

func checkClientDirective(p *pass) {
	if p.App.Framework.ServerComponents {
		for _, sdkImport := range p.Imports {
			// A dynamic import in code that the server never runs is valid.
			if sdkImport.Rendering && sdkImport.Bindings != nil && (len(sdkImport.Bindings) == 0 || len(listUsedNames(sdkImport)) > 0) || p.initializesWhileRendering(sdkImport) {
				p.report(finding.MissingClientDirective, position{sdkImport.File.Path, sdkImport.Pos}, "A server component loads this file, which imports the browser SDK.",
					"Initialize the SDK in a component whose file begins with 'use client', and render that component.")
			}
		}
		return
	}
	for _, call := range p.InitCalls {
		if p.isRelevant(call) && p.lacksClientDirective(call) {
			p.report(finding.MissingClientDirective, getPosition(call.At), "This component is only rendered to HTML, so its effect never runs.",
				"Add client:load where the component is used.")
		}
	}
}

// lacksClientDirective reports whether checkClientDirective attributes call to a missing directive.
func (p *pass) lacksClientDirective(call *trace.InitCall) bool {
	file := call.At.File.Path
	if p.App.Framework.ServerComponents {
		return call.Runtime == eval.Rendering && slices.Contains(p.SDKImporters, file)
	}
	return isUnhydrated(call) && path.Ext(file) != ".astro"
}

func (p *pass) initializesWhileRendering(sdkImport trace.Import) bool {
	return slices.ContainsFunc(p.InitCalls, func(call *trace.InitCall) bool {
		return call.Runtime == eval.Rendering && call.At.File.Path == sdkImport.File.Path
	})
}
