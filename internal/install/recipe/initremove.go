package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/source"
)

// generatedPrefix starts the name of every generated file, except a loader whose name the framework prescribes.
const generatedPrefix = "humanbehavior"

func hasGeneratedName(file string) bool {
	rest, ok := strings.CutPrefix(path.Base(file), generatedPrefix)
	return ok && strings.IndexAny(rest, ".-") == 0
}

// isOwnFile reports whether file is in the app's package, and not in the directory of another app of that package.
func (p *planner) isOwnFile(file string) bool {
	apps := p.disk.Memoize("apps", p.disk.Dir, func() []*framework.App { return framework.Detect(p.disk) })
	return fspath.Contains(p.App.Package.Dir, file) && !slices.ContainsFunc(apps, func(other *framework.App) bool {
		return !fspath.Contains(other.Dir, p.App.Dir) && fspath.Contains(other.Dir, file)
	})
}

// findGeneratedModules returns the app's generated modules, edited or not, and the stubs that replaced any.
func (p *planner) findGeneratedModules() []string {
	bridge := p.findBridge()
	return slices.DeleteFunc(listProjectFiles(p.Repo, p.App), func(file string) bool {
		if !source.IsCode(file) || vfs.IsTestPath(fspath.Rel(p.App.Dir, file)) || path.Base(file) == framework.ScriptLoader {
			return true
		}
		if !slices.Contains(p.trace.SDKImporters, file) && file != bridge {
			return !hasGeneratedName(file) || !isStub(p.Repo.ReadText(file)) || !p.isOwnFile(file)
		}
		return !hasGeneratedName(file) && !isReleasedModule(p.Repo.ReadText(file)) || !p.isOwnFile(file)
	})
}

// removeInit removes the generated files and the code that loads them, then any init call that is a statement of its own.
func (p *planner) removeInit() error {
	if p.App.Site != nil {
		p.removeScriptTags()
	}
	p.removeModules(p.findGeneratedModules())
	if !p.App.GetSDK().Shared {
		p.removeInitStatements()
	}
	p.removeTypeDeclarations()
	p.revertConfigEdits()
	return nil
}

// removeModules deletes modules, the generated files that are connected to them by imports, and the code that loads any of
// these. It keeps a file that the user's code still imports, and replaces such a module with a stub if it can.
func (p *planner) removeModules(modules []string) {
	generated := slices.Clone(modules)
	references := findReferences(p.Repo, p.App, func(ref reference) bool { return hasGeneratedName(ref.target) || slices.Contains(modules, ref.target) })
	for i := 0; i < len(generated); i++ {
		for _, ref := range references {
			for _, file := range []string{ref.file, ref.target} {
				isConnected := ref.file == generated[i] || ref.target == generated[i]
				if isConnected && hasGeneratedName(file) && !vfs.IsTestPath(fspath.Rel(p.App.Dir, file)) && !slices.Contains(generated, file) {
					generated = append(generated, file)
				}
			}
		}
	}
	// The files that are still in generated at the end are deleted.
	findImporters := func() []reference {
		return findReferences(p.Repo, p.App, func(ref reference) bool {
			return slices.Contains(generated, ref.target) && !slices.Contains(generated, ref.file)
		})
	}
	for slices.ContainsFunc(findImporters(), p.removeLoadingCode) { // an edit invalidates the offsets
	}
	for importers := findImporters(); len(importers) > 0; importers = findImporters() {
		// A module comes last, because a kept file may be another of its importers.
		i := max(0, slices.IndexFunc(importers, func(ref reference) bool { return !slices.Contains(modules, ref.target) }))
		required := importers[i].target
		if slices.Contains(modules, required) {
			p.replaceWithStub(required, importers)
		}
		generated = slices.DeleteFunc(generated, func(file string) bool { return file == required })
	}
	for _, file := range generated {
		p.deleteGeneratedFile(file)
		if declaration := getDeclarationPath(file); p.Repo.IsFile(declaration) {
			p.deleteGeneratedFile(declaration)
		}
	}
}

func getDeclarationPath(module string) string {
	extension := path.Ext(module)
	return strings.TrimSuffix(module, extension) + ".d" + strings.Replace(extension, "js", "ts", 1)
}

// removeTypeDeclarations deletes the declaration of the package that the SDK's types import, once nothing imports the SDK.
func (p *planner) removeTypeDeclarations() {
	sdk := p.App.GetSDK()
	if sdk.MissingTypes == nil || len(p.findPackageReferences(sdk.Name())) > 0 {
		return
	}
	for _, file := range listProjectFiles(p.Repo, p.App) {
		if hasGeneratedName(file) && strings.HasSuffix(file, ".d.ts") && strings.Contains(p.Repo.ReadText(file), sdk.MissingTypes.Package) {
			p.deleteGeneratedFile(file)
		}
	}
}

// revertConfigEdits disables the env loader if an install would enable it, the setting is
// the first of its object, where an install puts it, and no code reads a variable that it exposes.
func (p *planner) revertConfigEdits() {
	files := source.FilterCode(listProjectFiles(p.Repo, p.App))
	if len(p.Changes) == 0 || !p.App.ReadsKeyFromEnv() || len(p.Repo.FilterFiles(files, p.App.Env.Prefixes[0])) > 0 {
		return
	}
	p.tryChanges(func() bool {
		for _, name := range p.Repo.FilterFiles(files, "dotenv") {
			p.editFirstNode(name, func(file *source.File, node *source.Node) []source.Edit {
				if node.Kind == source.Object && len(node.Children) > 0 && strings.HasPrefix(file.Text[node.Children[0].Pos:], "dotenv: true") {
					return []source.Edit{file.RemoveListItem(node, node.Children[0])}
				}
				return nil
			})
		}
		app, err := p.App.Redetect(p.Repo)
		return err == nil && len(app.InitStrategy.ConfigEdits) > 0
	})
}

// removeInitStatements removes each init call whose result is unused, and the constants and imports that only it used.
func (p *planner) removeInitStatements() {
	for p.refreshTrace(); slices.ContainsFunc(p.trace.InitCalls, p.removeInitStatement); {
		p.refreshTrace()
	}
}

func (p *planner) removeInitStatement(call *trace.InitCall) bool {
	script, statement := call.At.File, call.At.Node
	source.Walk(script.Body, func(node *source.Node) {
		if node.Kind == source.If && node.Children[2].Kind == source.Other && len(node.Children[2].Children) == 0 &&
			(node.Children[1] == call.At.Node || node.Children[1].Kind == source.Block && slices.Equal(node.Children[1].Children, []*source.Node{call.At.Node})) {
			statement = node
		}
	})
	edit, ok := script.RemoveStatement(statement.Pos)
	if !ok || call.At.Node.Kind == source.Element || !p.isOwnFile(script.Path) || !p.Repo.IsFile(script.Path) || !p.editFile(script.Path, edit) {
		return false
	}
	source.Walk([]*source.Node{statement}, func(node *source.Node) {
		if node.Kind == source.Ident {
			p.removeUnusedName(script.Path, node.Symbol.Name)
		}
	})
	p.deleteIfCreatedByInstall(script.Path)
	return true
}
