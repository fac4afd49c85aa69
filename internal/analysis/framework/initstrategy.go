package framework

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/source"
)

// InitStrategy describes a new install in one app: the module to create, and the edits that load it.
type InitStrategy struct {
	Module string // the new module, without its extension
	// Loader is a second new file, without its extension, that imports the module. The framework loads it
	// by convention, or EntryEdits import it. If it is empty, EntryEdits import the module itself.
	Loader               string
	LoaderTemplate       string // "loader" when empty
	LoaderPackage        string // the package that LoaderTemplate imports
	LoaderCallsStart     bool
	RequiresTypeScript   bool
	JSX                  bool
	PlainJS              bool // the bundler's default loader reads it, so it cannot be TypeScript
	EnforcesPackageType  bool // the bundler rejects import statements in a package whose type is commonjs
	RejectsDynamicImport bool
	HasNoBuildMode       bool // the bundler neither defines NODE_ENV nor splits code by default
	// ProductionTest is true in a production build and needs the statement ProductionImport. It replaces the env loader's.
	ProductionTest, ProductionImport string
	RunsDuringSSR                    bool
	Export                           string // the export that EntryEdits or the framework use; if empty, an import suffices
	EntryEdits                       []EntryEdit
	ConfigEdits                      []EntryEdit // config changes that the module needs
	UnsupportedReason                string      // why the recipe cannot instrument the app
}

// EntryEdit is an edit to an existing file.
type EntryEdit struct {
	File           string
	InitialContent string // the file's content when it does not exist yet
	// Edits returns nil when it cannot determine a safe edit.
	Edits func(file *source.File, module Module) []source.Edit
	// FormatManualStep returns the same edit as an instruction for the user.
	FormatManualStep func(module Module) string
}

// Module is the init module as an EntryEdit refers to it.
type Module struct {
	Path      string
	Specifier string // relative to the edited file
	Export    string
}

const (
	moduleName = "humanbehavior"
	// InitFunction is exported where a side-effect import would be tree-shaken or is insufficient.
	InitFunction = "startHumanBehavior"
	// ConfigModule contains the values where the build has no env mechanism.
	ConfigModule = "humanbehavior.config"
	// VariablesSuffix ends the stem of the file that reads import.meta.env for the module, in a project that uses Jest.
	VariablesSuffix = ".variables"
)

// IsConfigModule reports whether file is the ConfigModule.
func IsConfigModule(file string) bool { return strings.HasPrefix(path.Base(file), ConfigModule+".") }

// newImportStrategy creates the module in the first entry's directory and imports it from every entry.
func newImportStrategy(entries ...string) InitStrategy {
	entries = slices.DeleteFunc(entries, func(file string) bool { return file == "" || source.IsMarkup(file) || !source.IsCode(file) })
	if len(entries) == 0 {
		return InitStrategy{UnsupportedReason: "no script was found that every page loads"}
	}
	strategy := InitStrategy{Module: path.Join(path.Dir(entries[0]), moduleName)}
	for _, entry := range entries {
		strategy.EntryEdits = append(strategy.EntryEdits, newImportEdit(entry))
	}
	return strategy
}

func newImportEdit(file string) EntryEdit {
	return EntryEdit{
		File: file,
		Edits: func(file *source.File, module Module) []source.Edit {
			if module.Export == InitFunction {
				return []source.Edit{file.AddImport(module.Specifier, module.Export, "", module.Export+"();")}
			}
			return []source.Edit{file.AddImport(module.Specifier, "")}
		},
		FormatManualStep: func(module Module) string {
			if module.Export == InitFunction {
				return "add `import { " + module.Export + " } from '" + module.Specifier + "';` and call `" + module.Export + "();`"
			}
			return "add `import '" + module.Specifier + "';`"
		},
	}
}

// newConventionalStrategy imports a module in moduleDir from stem, which the framework loads by convention.
func (d *detector) newConventionalStrategy(stem, moduleDir string) InitStrategy {
	strategy := InitStrategy{Module: path.Join(moduleDir, moduleName)}
	if existing := d.FindModule("", stem); existing != "" {
		strategy.EntryEdits = []EntryEdit{newImportEdit(existing)}
	} else {
		strategy.Loader = stem
	}
	return strategy
}

// newListItemEdit adds item to the array at key in a config file, or adds the array.
func newListItemEdit(file, key string, item func(Module) string) EntryEdit {
	return EntryEdit{
		File: file,
		Edits: func(file *source.File, module Module) []source.Edit {
			list, ok := eval.Get(evalConfigInIsolation(file), key).(*eval.List)
			if !ok {
				return addSetting(file, key, "["+item(module)+"]")
			}
			if list.At.File == nil {
				return nil
			}
			return []source.Edit{file.Prepend(list.At.Node, file.DetectStyle().Format(item(module)))}
		},
		FormatManualStep: func(module Module) string { return "add this to `" + key + "`:\n\n" + item(module) },
	}
}

// addNestedListItem adds item to the array node[group][key], which it creates if necessary. It returns nil unless each is a literal.
func addNestedListItem(file *source.File, node *source.Node, group, key, item string) []source.Edit {
	setting := key + ": [" + item + "]"
	for _, level := range []struct{ name, text string }{{group, group + ": { " + setting + " }"}, {key, setting}} {
		if node.Kind != source.Object || slices.ContainsFunc(node.Children, func(child *source.Node) bool { return child.Kind == source.Spread }) {
			return nil
		}
		if node.GetField(level.name) == nil {
			return []source.Edit{file.Prepend(node, file.DetectStyle().Format(level.text))}
		}
		node = node.GetField(level.name)
	}
	if node.Kind != source.Array {
		return nil
	}
	return []source.Edit{file.Prepend(node, file.DetectStyle().Format(item))}
}

// addSetting returns nil unless the config is one object literal that lacks key.
func addSetting(file *source.File, key, value string) []source.Edit {
	object, ok := evalConfigInIsolation(file).(*eval.Object)
	if !ok || object.At.File == nil || eval.Get(object, key) != (eval.Undefined{}) {
		return nil
	}
	return []source.Edit{file.Prepend(object.At.Node, file.DetectStyle().Format(key+": "+value))}
}

// evalConfigInIsolation evaluates a config file without its imports, so every literal in the result is in that file.
func evalConfigInIsolation(file *source.File) eval.Value {
	dir := path.Dir(file.Path)
	isolatedTree := vfs.New(dir, dir).WithOverlay(map[string]string{file.Path: file.Text})
	evaluator := &eval.Evaluator{Tree: isolatedTree, Dir: dir, Resolve: func(_, _ string) string { return "" }}
	return evaluator.EvalConfig(file.Path)
}
