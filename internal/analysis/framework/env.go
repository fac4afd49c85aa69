package framework

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/manifests"
)

// Env describes how env variables reach one app's browser code.
type Env struct {
	manifests.Loader                        // zero when the build has no env mechanism
	Dir               string                // the directory of the loader's files
	ExplicitFiles     []string              // files that scripts or configs load first
	NodeOnlyFiles     []string              // files that only Node code may load
	Defined           map[string]eval.Value // expressions that the build replaces
	UnresolvedSetting string                // a setting that is not statically known
	ExcludedFile      string                // a file that the loader reads but an install must not create
	ScriptVariables   map[string]string     // the variables that the build script assigns

	buildMode     string
	dialect       envfile.Dialect
	fileDialects  map[string]envfile.Dialect // of the explicitly loaded files
	explicitFiles [2][]string                // Extra, for the dev server and for the build
	filesByMode   [2][]string                // replacements of the loader's Files, for the dev server and for the build
	// conditionalPrefixes are the Prefixes that only some evaluations of the config set.
	conditionalPrefixes []string
	// pluginPrefixes are further exposed expressions, such as "process.env.REACT_APP_".
	pluginPrefixes []string
	// unknownPlugin is a plugin that may expose further variables.
	unknownPlugin string
	// configFile is evaluated before the loader runs, so its process.env has no variable from the loader's files.
	configFile string
	// traceRead resolves the framework-specific accessors.
	traceRead func(*eval.External) (Variable, bool)
}

// Variable is the source of a value that the code reads.
type Variable struct {
	Name             string     // empty when the config supplies Value directly
	Value            eval.Value // the config's value, or its default when the variable is unset
	NotExposedReason string     // why the bundler does not expose it to the browser
	Note             string
	IsReadBeforeLoad bool // read before the loader has run
	// UnresolvedSetting is a setting that is not statically known and decides whether the variable is exposed.
	UnresolvedSetting string
}

// HasLoader reports whether the build has an env loader.
func (e *Env) HasLoader() bool { return len(e.Accessors) > 0 }

// ListModes returns the modes of the dev server and of the production build.
func (e *Env) ListModes() []string { return []string{"development", e.GetBuildMode()} }

// GetBuildMode returns the mode of the production build.
func (e *Env) GetBuildMode() string { return cmp.Or(e.buildMode, "production") }

// GetExampleFile returns the path of the committed file that lists the variable names.
func (e *Env) GetExampleFile() string { return path.Join(e.Dir, ".env.example") }

// TraceRead returns the variable that read depends on. It returns false if read is not an env read.
func (e *Env) TraceRead(read *eval.External) (Variable, bool) {
	if e.traceRead != nil {
		if variable, ok := e.traceRead(read); ok {
			return variable, true
		}
	}
	if name, ok := strings.CutPrefix(read.Path, "loadEnv()."); ok {
		return traceLoadEnv(name, eval.Get(&eval.List{Items: read.Args}, "2")), !strings.ContainsAny(name, ".(")
	}
	if read.Module != "" {
		return Variable{}, false
	}
	if value, ok := e.Defined[read.Path]; ok && read.Runtime == eval.Browser {
		return Variable{Value: value}, true
	}
	name := read.GetName()
	accessor := strings.TrimSuffix(read.Path, name)
	if accessor != "process.env." && accessor != "import.meta.env." {
		return Variable{}, false
	}
	if read.Runtime != eval.Browser {
		return Variable{Name: name, IsReadBeforeLoad: read.At.File != nil && read.At.File.Path == e.configFile || !e.HasLoader()}, true
	}
	if object, ok := e.Defined[strings.TrimSuffix(accessor, ".")]; ok {
		if value := eval.Get(object, name); value != (eval.Undefined{}) {
			return Variable{Value: value}, true
		}
	}
	variable := Variable{Name: name, UnresolvedSetting: e.UnresolvedSetting}
	if hasAnyPrefix(read.Path, e.pluginPrefixes) {
		return variable, true
	}
	switch variable.NotExposedReason = e.getNotExposedReason(accessor, name, read.Indirect); {
	case variable.NotExposedReason != "" && e.unknownPlugin != "":
		variable.NotExposedReason, variable.UnresolvedSetting = "", "the effect of "+e.unknownPlugin
	case hasAnyPrefix(name, e.conditionalPrefixes):
		variable.Note = "envPrefix depends on a condition: the build script exposes " + name + ", but the dev server or another build may not."
	}
	return variable, true
}

// traceLoadEnv returns the variable for a property of the result of Vite's loadEnv(mode, dir, prefixes).
func traceLoadEnv(name string, prefixesArgument eval.Value) Variable {
	prefixes := eval.ListStrings(prefixesArgument)
	if prefixesArgument == (eval.Undefined{}) {
		prefixes = []string{"VITE_"}
	}
	if len(prefixes) > 0 && !hasAnyPrefix(name, prefixes) {
		return Variable{Name: name, NotExposedReason: "the config loads only names that start with " + strings.Join(prefixes, " or ")}
	}
	return Variable{Name: name}
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func (e *Env) getNotExposedReason(accessor, name string, indirect bool) string {
	switch {
	case !e.HasLoader():
		return "this build exposes no env variables to browser code"
	case !slices.Contains(e.Accessors, accessor):
		return "this build exposes variables as " + e.Accessors[0] + "*, not " + accessor + "*"
	case e.UnresolvedSetting == "" && !hasAnyPrefix(name, e.Prefixes):
		return "only names that start with " + strings.Join(e.Prefixes, " or ") + " reach the browser"
	case indirect && e.LiteralOnly:
		return "the build replaces only the literal expression " + accessor + name
	}
	return ""
}

// splitPropertiesAfter returns the property names that follow marker in qualifiedName.
func splitPropertiesAfter(qualifiedName, marker string) ([]string, bool) {
	_, rest, ok := strings.Cut(qualifiedName, marker)
	return strings.Split(rest, "."), ok
}

// IsAPIKeyVariable reports whether name is a variable for the project key, in any documented form.
func IsAPIKeyVariable(name string) bool {
	return strings.HasSuffix(strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(manifests.GetSDKs()["browser"].KeyVariable, "_", ""))
}
