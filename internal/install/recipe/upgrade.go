package recipe

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/syntax/source"
)

// upgradeReleasedModule replaces an unedited module of the first release with the current one. It edits
// no importer, so code that loads the module conditionally, as after consent, still does.
func (p *planner) upgradeReleasedModule() error {
	call := p.findInitCall()
	module := call.At.File.Path
	if len(p.trace.InitCalls) > 1 || !isReleasedModule(call.At.File.Text) || !fspath.Contains(p.App.Package.Dir, module) {
		return nil
	}
	if p.IsCheckoutSetup {
		p.addNote("Run `wizard` again to upgrade %s to the current module, which masks private data.", p.Repo.DisplayPath(module))
		return nil
	}
	before, oldInputs := p.Repo, p.describeInitInputs()
	if !p.tryChanges(func() bool {
		files := p.regenerateFiles(module, p.Recording)
		if len(files) == 0 {
			return false
		}
		p.addNote("Upgrade: the code in %s is replaced with the current module.", p.Repo.DisplayPath(module))
		p.deleteFile(module)
		p.writeGeneratedFiles(slices.DeleteFunc(files, func(file generatedFile) bool { return file.template == "config" && before.IsFile(file.path) }))
		if p.redetectApp() != nil {
			return false
		}
		p.refreshTrace()
		return p.describeInitInputs() == oldInputs && len(FindDanglingImports(before, p.Repo, []string{module})) == 0
	}) {
		return nil
	}
	for _, file := range p.trace.SDKImporters {
		if file != p.modulePath && p.App.RunsInBrowser() {
			p.addNote("%s imports the SDK, which now starts later and ignores earlier calls. Use identifyUser and trackEvent from %s there.", p.Repo.DisplayPath(file), p.Repo.DisplayPath(p.modulePath))
		}
	}
	return p.addDependencies() // pins the version
}

// isUpgrade reports whether the plan replaces a module of the first release.
func (p *planner) isUpgrade() bool {
	return slices.ContainsFunc(p.Changes, func(change changeset.Change) bool {
		return source.IsCode(change.Path) && isReleasedModule(change.Before)
	})
}

// describeInitInputs returns what an upgrade must preserve: whether the init call runs, and the source and value of its key and URL.
func (p *planner) describeInitInputs() string {
	call := p.findInitCall()
	if call == nil {
		return ""
	}
	description := []string{strconv.FormatBool(call.IsActive())}
	for _, input := range []valueSource{p.findValueSource(call.APIKey.Value), p.findValueSource(call.IngestionURL.Value)} {
		if description = append(description, input.current); input.read != nil {
			description = append(description, input.read.Name)
		}
	}
	return strings.Join(description, " ")
}

// listModuleFiles returns a generated module, the generated files that it imports, and the type declarations beside it.
func (p *planner) listModuleFiles(module string) []string {
	files := []string{module, getDeclarationPath(module), path.Join(path.Dir(module), "humanbehavior-core.d.ts")}
	for _, specifier := range scanSpecifiers(p.Repo, module) {
		if target := p.App.NewResolver(p.Repo).Resolve(module, specifier); hasGeneratedName(target) {
			files = append(files, target)
		}
	}
	return files
}

// regenerateFiles returns the files of a new install in which the file existing keeps its path and the
// export that loads it. existing is the module, or else the loader. It returns nil if the app is unsupported.
func (p *planner) regenerateFiles(existing string, recording config.Recording) []generatedFile {
	scratch := *p
	scratch.Repo, scratch.Recording, scratch.modulePath = p.Repo.WithoutFiles(p.listModuleFiles(existing)...), recording, existing
	file, err := p.Repo.ParseFile(existing)
	if err != nil || scratch.redetectApp() != nil || scratch.App.Env.UnresolvedSetting != "" {
		return nil
	}
	strategy, stem := &scratch.App.InitStrategy, strings.TrimSuffix(existing, path.Ext(existing))
	switch {
	case file.Exports["HumanBehavior"] != nil:
		strategy.Loader, strategy.LoaderTemplate, strategy.Export = stem, "next-component", "HumanBehavior"
	case strategy.Loader != stem:
		strategy.Module, strategy.Loader, strategy.Export = stem, "", ""
		for name := range file.Exports {
			if isLoaderExport(name) || name == "onRouteDidUpdate" {
				strategy.Export = name
			}
		}
	}
	_, files := scratch.generateFiles()
	return files
}

// replaceStubs frees the path of the stub that an uninstall left, so that the user's calls reach the new module.
func (p *planner) replaceStubs() {
	for _, stub := range p.findGeneratedModules() {
		if isStub(p.Repo.ReadText(stub)) {
			for _, file := range p.listModuleFiles(stub) {
				p.deleteFile(file)
			}
			if app := *p.App; !p.isUnbundled(stub) {
				app.InitStrategy.Module = strings.TrimSuffix(stub, path.Ext(stub))
				p.App = &app
			}
		}
	}
}
