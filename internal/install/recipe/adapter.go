package recipe

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/analysis/consent"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

// adapterKind is the part of an adapter's file name that follows the module's: humanbehavior.consent.ts.
type adapterKind string

const (
	consentAdapter  adapterKind = "consent"
	identifyAdapter adapterKind = "identify"
)

// findAdapter returns the app's adapter file of a kind, or "".
func (p *planner) findAdapter(kind adapterKind) string {
	for _, file := range listProjectFiles(p.Repo, p.App) {
		if hasGeneratedName(file) && source.IsCode(file) && fspath.Contains(p.App.Dir, file) && slices.Contains(strings.Split(path.Base(file), "."), string(kind)) {
			return file
		}
	}
	return ""
}

// checkAdapterIsAllowed fails unless the app has a generated module that an adapter can import without widening recording.
func (p *planner) checkAdapterIsAllowed() error {
	if p.trace.FindGeneratedModule() == nil {
		return errors.New("the app does not use the generated module")
	}
	if p.isInitConditional() {
		return errors.New("the app loads the module conditionally, and another import would bypass that condition")
	}
	return nil
}

// isInitConditional reports whether the user's own code decides when the file with the init call runs.
func (p *planner) isInitConditional() bool {
	call := p.findInitCall()
	module := call.At.File.Path
	isImportedOnDemand := slices.ContainsFunc(p.trace.ListImporters(module), func(importer string) bool {
		file, err := p.Repo.ParseFile(importer)
		return err == nil && !file.IsCommonJS() && !framework.ForwardsToModule(file) && slices.ContainsFunc(file.ListDynamicDependencies(), func(dependency source.Dependency) bool {
			return p.trace.Resolver.Resolve(importer, dependency.Specifier) == module
		})
	})
	generated := trace.ParseGeneratedModule(call.At.File)
	return isImportedOnDemand || !call.IsActive() || (generated == nil || !generated.RequiresConsent) && consent.IsGatedByCode(p.trace, call)
}

// addAdapter writes an adapter and makes the app run it. After an error, the plan is unchanged.
func (p *planner) addAdapter(kind adapterKind, create func() (*adapter.Adapter, error)) (*adapter.Adapter, error) {
	if err := p.checkAdapterIsAllowed(); err != nil {
		return nil, err
	}
	p.modulePath = p.trace.FindGeneratedModule().File.Path
	created, err := create()
	if err != nil {
		return nil, err
	}
	p.tryChanges(func() bool {
		if p.App.Site != nil {
			err = p.mountSiteAdapter(kind, created)
		} else {
			err = p.mountAdapter(created, p.getAdapterPath(kind, created))
		}
		if err == nil {
			err = p.redetectApp()
		}
		return err == nil
	})
	p.refreshTrace()
	return created, err
}

func (p *planner) getAdapterPath(kind adapterKind, a *adapter.Adapter) string {
	extension := path.Ext(p.modulePath)
	stem := strings.TrimSuffix(p.modulePath, extension) + "." + string(kind)
	switch {
	case a.Mount == adapter.AsNuxtPlugin:
		stem = path.Join(path.Dir(p.App.InitStrategy.Loader), path.Base(stem)) + ".client"
	case a.Mount != adapter.AtStartup && source.IsTypeScript(a.Sites[0].File.Path):
		extension = ".ts" // TypeScript rejects a named import from an untyped file
	}
	return stem + extension
}

func (p *planner) mountAdapter(a *adapter.Adapter, file string) error {
	code, err := a.Render(p.getSpecifier(file, p.modulePath), func(imported string) string { return p.getSpecifier(file, imported) })
	if err != nil {
		return err
	}
	editsByFile := map[string][]source.Edit{}
	for _, site := range a.Sites {
		name := site.File.Path
		if editsByFile[name] == nil && a.Mount != adapter.AtStartup {
			if site.File.Scope[a.Export] != nil || site.File.Unbundled {
				return fmt.Errorf("%s cannot import %s", p.Repo.DisplayPath(name), a.Export)
			}
			editsByFile[name] = []source.Edit{site.File.AddImport(p.getSpecifier(name, file), a.Export)}
		}
		editsByFile[name] = append(editsByFile[name], getSiteEdits(a, site)...)
	}
	for _, name := range append(slices.Sorted(maps.Keys(editsByFile)), slices.Collect(maps.Values(a.Imports))...) {
		if !p.isUnbundled(file) && p.Repo.FindEnclosingPackage(path.Dir(name)) != p.Repo.FindEnclosingPackage(path.Dir(file)) {
			return fmt.Errorf("%s is in another package", p.Repo.DisplayPath(name))
		}
		if edits := editsByFile[name]; edits != nil && !p.editFile(name, edits...) {
			return fmt.Errorf("%s cannot be edited safely", p.Repo.DisplayPath(name))
		}
	}
	if a.Mount == adapter.InProvider && p.App.Framework.ServerComponents {
		code = "'use client';\n\n" + code
	}
	// A build that drops side-effect imports, or runs them only on the server, requires a call.
	isCalledByImporter := !p.isUnbundled(file) && (p.Repo.IsSideEffectFree(file) || p.App.IsResumable()) && len(p.findStartupFiles()) > 0
	switch {
	case a.Mount != adapter.AtStartup:
	case isCalledByImporter:
		code += "\nexport function " + a.Export + "HumanBehavior() {\n  if (typeof window !== 'undefined') " + a.Export + "();\n}\n"
	default:
		code += "\nif (typeof window !== 'undefined') " + a.Export + "();\n"
	}
	skipsTypeCheck := project.IsTSOptionEnabled(p.findCoveringTSConfigs(file), "checkJs")
	p.writeFile(file, p.detectStyle().Format(manifests.SelectLanguage(code, source.IsTypeScript(file), skipsTypeCheck)))
	if a.Mount != adapter.AtStartup {
		return nil
	}
	if isCalledByImporter {
		return p.importAtStartup(file, a.Export+"HumanBehavior")
	}
	return p.importAtStartup(file, "")
}

// findStartupFiles returns the files that import the module in order to load it, as opposed to calling its API.
func (p *planner) findStartupFiles() []string {
	var files []string
	for _, ref := range findReferences(p.Repo, p.App, func(ref reference) bool { return ref.target == p.modulePath }) {
		_, isLoaded := p.trace.RuntimeByFile[ref.file]
		script, dependency, isStatic := findImport(p.Repo, ref)
		names := slices.Collect(maps.Values(dependency.Bindings))
		if isLoaded && isStatic && !script.Markup && (len(names) == 0 || slices.ContainsFunc(names, isLoaderExport)) {
			files = append(files, ref.file)
		}
	}
	return slices.Compact(files)
}

// importAtStartup loads file wherever the app loads the module, and calls its export if it has one.
func (p *planner) importAtStartup(file, export string) error {
	if p.isUnbundled(file) {
		p.importFromLoader(file)
		return nil
	}
	startupFiles := p.findStartupFiles()
	if len(startupFiles) == 0 && len(p.App.InitStrategy.EntryEdits) > 0 { // the framework's config, or a require call, loads the module
		return p.applyEntryEdits(p.App.InitStrategy.EntryEdits, framework.Module{Path: file})
	}
	if len(startupFiles) == 0 {
		return errors.New("no entry imports the module")
	}
	var entryEdits []framework.EntryEdit
	for _, name := range startupFiles {
		entryEdits = append(entryEdits, framework.EntryEdit{File: name, Edits: func(script *source.File, module framework.Module) []source.Edit {
			if export == "" {
				return []source.Edit{script.AddImport(module.Specifier, "")}
			}
			if start := strings.Index(script.Text, framework.InitFunction+"()"); start >= 0 && p.App.IsResumable() {
				return []source.Edit{script.AddImport(module.Specifier, export), source.Insert(start, script.DetectStyle().Format(export+"();")+source.GetLineBreak(script.Text, start))}
			}
			return []source.Edit{script.AddImport(module.Specifier, export, "", export+"();")}
		}})
	}
	return p.applyEntryEdits(entryEdits, framework.Module{Path: file})
}

func getSiteEdits(a *adapter.Adapter, site source.Location) []source.Edit {
	file, node := site.File, site.Node
	switch a.Mount {
	case adapter.InProvider:
		return []source.Edit{file.AppendChild(node, "<"+a.Export+" />")}
	case adapter.OnClient:
		if edit, ok := insertCallAfterAssignment(file, node, a.Export); ok {
			return []source.Edit{edit}
		}
		return []source.Edit{source.Insert(node.Pos, a.Export+"("), source.Insert(node.End+1, ")")}
	case adapter.InList:
		return []source.Edit{file.Prepend(node, a.Export)}
	default:
		return []source.Edit{file.Prepend(node, file.DetectStyle().Format(a.ListItem))}
	}
}

// insertCallAfterAssignment adds the line function(name) below a statement that assigns call to name.
// Unlike wrapping the call, this leaves the existing lines as a formatter wrote them.
func insertCallAfterAssignment(file *source.File, call *source.Node, function string) (edit source.Edit, ok bool) {
	ending := regexp.MustCompile(`^(;?)[ \t]*\r?\n`).FindStringSubmatch(file.Text[call.End+1:])
	if ending == nil {
		return edit, false
	}
	source.Walk([]*source.Node{{Kind: source.Block, Children: file.Body}}, func(block *source.Node) {
		for _, statement := range block.Children {
			if block.Kind != source.Block {
				return
			}
			assignment := statement
			if statement.Kind == source.Other && len(statement.Children) == 1 {
				assignment = statement.Children[0]
			}
			if (assignment.Kind == source.Declare || assignment.Kind == source.Assign) && assignment.Children[1] == call && assignment.Children[0].QualifiedName() != "" {
				line := file.Text[strings.LastIndexByte(file.Text[:statement.Pos], '\n')+1:]
				indentation := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
				edit, ok = source.Insert(call.End+1+len(ending[0]), indentation+function+"("+assignment.Children[0].QualifiedName()+")"+ending[1]+source.DetectNewline(file.Text)), true
			}
		}
	})
	return edit, ok
}

// removeAdapter removes an adapter and the code that runs it. It keeps the file if other code still imports it.
func (p *planner) removeAdapter(kind adapterKind) {
	file := p.findAdapter(kind)
	if file == "" {
		return
	}
	findImporters := func() []reference {
		return findReferences(p.Repo, p.App, func(ref reference) bool { return ref.target == file })
	}
	for slices.ContainsFunc(findImporters(), func(ref reference) bool { return p.removeAdapterUse(ref) || p.removeLoadingCode(ref) }) { // an edit invalidates the offsets
	}
	if len(findImporters()) == 0 {
		p.deleteGeneratedFile(file)
	}
}

// removeAdapterUse reverses one OnClient or InList edit. removeLoadingCode reverses the others.
func (p *planner) removeAdapterUse(ref reference) bool {
	_, dependency, _ := findImport(p.Repo, ref)
	isExport := func(node *source.Node) bool { return dependency.Bindings[node.Symbol] != "" }
	return p.editFirstNode(ref.file, func(file *source.File, node *source.Node) []source.Edit {
		if index := slices.IndexFunc(node.Children, isExport); index >= 0 && node.Kind == source.Array {
			return []source.Edit{file.RemoveListItem(node, node.Children[index])}
		}
		if node.Kind != source.Call || len(node.Children) != 2 || !isExport(node.Children[0]) {
			return nil
		}
		if edit, isStatement := file.RemoveStatement(node.Pos); isStatement && node.Children[1].QualifiedName() != "" {
			return []source.Edit{edit}
		}
		return file.UnwrapCall(node)
	})
}
