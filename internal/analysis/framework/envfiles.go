package framework

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

// expandingDotenv is dotenv with dotenv-expand, which most bundlers use.
var expandingDotenv = envfile.Dialect{Expansion: envfile.ExpandUnsetToEmpty}

// setLoader selects the loader with the given key in the manifests, and the dialect of its version.
func (d *detector) setLoader(app *App, name string) {
	isAtLeast := func(dependency, version string) bool {
		isRecent, _ := d.IsVersionAtLeast(d.dir, dependency, version)
		return isRecent
	}
	dialect := expandingDotenv
	switch name {
	case "vite", "astro":
		if isAtLeast("vite", "8.0.0") || name == "astro" && isAtLeast("astro", "7.0.0") {
			dialect.Parser = envfile.Node
		}
	case "expo":
		if !d.IsVersionBelow(d.dir, "expo", "55.0.0") {
			dialect.Parser = envfile.Node
		}
	case "nuxt":
		dialect.Expansion = envfile.ExpandUnlessUnset
	case "create-react-app", "vue-cli":
		dialect.Parser = envfile.LegacyDotenv
	case "gatsby":
		dialect = envfile.Dialect{Parser: envfile.LegacyDotenv}
	case "dotenv-webpack":
		if options, _ := d.findPluginOptions(name); eval.Get(options, "expand") != eval.Bool(true) {
			dialect.Expansion = envfile.NoExpansion
		}
	}
	app.Env.Loader, app.Env.dialect = manifests.GetEnv().Loaders[name], dialect
}

// findExplicitFiles returns the env files that commands load with a flag, in descending order of precedence.
// It adds their dialects to dialects.
func findExplicitFiles(commands commandList, dir string, dialects map[string]envfile.Dialect) []string {
	var files []string
	add := func(dialect envfile.Dialect, names ...string) {
		for _, name := range names {
			file := fspath.Join(dir, name)
			files, dialects[file] = append(files, file), dialect
		}
	}
	add(expandingDotenv, commands.findFlagValues("dotenv", "-e")...)
	add(expandingDotenv, commands.findFlagValues("dotenvx", "-f")...)
	add(envfile.Dialect{}, commands.findFlagValues("env-cmd", "-f")...)
	for _, program := range []string{"node", "tsx"} {
		add(envfile.Dialect{Parser: envfile.Node}, commands.findFlagValues(program, "--env-file", "--env-file-if-exists")...)
	}
	return files
}

// findDefaultDialect returns the dialect of the library with which a package's Node code loads .env.
func findDefaultDialect(pkg *project.Package) (envfile.Dialect, bool) {
	if pkg.HasDependency("dotenv-expand", "dotenv-cli", "@dotenvx/dotenvx") {
		return expandingDotenv, true
	}
	return envfile.Dialect{}, pkg.HasDependency("dotenv", "env-cmd")
}

// addEnvFiles records the env files that scripts and configs load explicitly.
func (d *detector) addEnvFiles(app *App) {
	env := &app.Env
	env.fileDialects, env.ScriptVariables = map[string]envfile.Dialect{}, listBuildCommands(d.pkg).findAssignments()
	defaultDialect, hasDotenv := findDefaultDialect(d.pkg)
	var configLoadedFiles []string
	for _, call := range d.calls {
		if call.Callee.Module == "dotenv" && call.Callee.GetName() == "config" {
			for _, name := range append(eval.ListStrings(eval.Get(&eval.List{Items: call.Args}, "0", "path")), ".env") {
				configLoadedFiles = append(configLoadedFiles, fspath.Join(d.dir, name))
				env.fileDialects[fspath.Join(d.dir, name)] = defaultDialect
			}
		}
	}
	for i, commands := range []commandList{listDevCommands(d.pkg), listBuildCommands(d.pkg)} {
		if len(commands) == 0 { // the script has another name
			commands = listAllCommands(d.pkg)
		}
		env.explicitFiles[i] = slices.Concat(findExplicitFiles(commands, d.dir, env.fileDialects), env.ExplicitFiles, configLoadedFiles)
	}
	if env.ExplicitFiles = deduplicate(slices.Concat(env.explicitFiles[:]...)); len(env.ExplicitFiles) == 0 && hasDotenv {
		env.NodeOnlyFiles = append(env.NodeOnlyFiles, d.joinPath(".env"))
	}
}

// ListLoadedFiles lists the files that mode loads, in descending order of precedence.
func (e *Env) ListLoadedFiles(mode string) []string {
	files, names := slices.Clone(e.selectByMode(mode, e.explicitFiles)), e.selectByMode(mode, e.filesByMode)
	if len(names) == 0 {
		names = e.Files
	}
	for _, name := range names {
		files = append(files, fspath.Join(e.Dir, strings.ReplaceAll(name, "{mode}", mode)))
	}
	return files
}

// ListSourceFiles lists the files from which variable gets its value in mode, in descending order of precedence.
func (e *Env) ListSourceFiles(mode string, variable Variable) []string {
	if variable.IsReadBeforeLoad {
		return slices.Concat(e.selectByMode(mode, e.explicitFiles), e.NodeOnlyFiles)
	}
	return e.ListLoadedFiles(mode)
}

func (e *Env) selectByMode(mode string, lists [2][]string) []string {
	if mode == e.GetBuildMode() {
		return lists[1]
	}
	return lists[0]
}

// GetDialect returns the dialect in which the build reads file.
func (e *Env) GetDialect(file string) envfile.Dialect {
	if dialect, ok := e.fileDialects[file]; ok {
		return dialect
	}
	return e.dialect
}

// Definition is the assignment of a variable in one mode.
type Definition struct {
	File          string // empty when no file defines the name
	envfile.Entry        // with its references expanded
	// UnsetReferences are the names that the value refers to and no file defines.
	UnsetReferences []string
}

// Lookup returns the definition of variable that takes precedence in mode.
func (e *Env) Lookup(files *vfs.Tree, mode string, variable Variable) Definition {
	sourceFiles := e.ListSourceFiles(mode, variable)
	findEntry := func(name string) Definition {
		for _, file := range sourceFiles {
			if entry, ok := e.GetDialect(file).Parser.Lookup(files.ReadText(file), name); ok {
				return Definition{File: file, Entry: entry}
			}
		}
		return Definition{}
	}
	definition := findEntry(variable.Name)
	definition.Value, definition.UnsetReferences = e.GetDialect(definition.File).Expansion.Expand(definition.Value, func(name string) string { return findEntry(name).Value })
	return definition
}

// FindUnreadAssignment returns an assignment of variable that the loader does not parse, with the reason.
func (e *Env) FindUnreadAssignment(files *vfs.Tree, mode string, variable Variable) (Definition, string) {
	for _, file := range e.ListSourceFiles(mode, variable) {
		text := files.ReadText(file)
		entry, _ := envfile.Lookup(text, variable.Name)
		if _, isRead := e.GetDialect(file).Parser.Lookup(text, variable.Name); isRead || entry.Value == "" {
			continue
		}
		definition := Definition{File: file, Entry: entry}
		switch {
		case strings.Contains(text, "\x00"):
			return definition, "the file is UTF-16, and the loader reads only UTF-8"
		case entry.Pos == len(source.BOM) && strings.HasPrefix(text, source.BOM):
			return definition, "the loader reads the file's byte order mark as part of the first name"
		case !strings.HasPrefix(text[strings.LastIndexAny(text[:entry.Pos], "\r\n")+1:], variable.Name+"="):
			return definition, "the loader accepts only the form NAME=value"
		}
		return definition, `the loader reads it as part of the previous value, which has an unclosed quote or only a space after "="`
	}
	return Definition{}, ""
}

// ListDialects returns the dialect of each loader that is known to read file.
func ListDialects(repo *project.Repo, file string) []envfile.Dialect {
	dialects := map[envfile.Dialect]bool{}
	for _, app := range Detect(repo) {
		for _, mode := range app.Env.ListModes() {
			if slices.Contains(app.Env.ListLoadedFiles(mode), file) {
				dialects[app.Env.GetDialect(file)] = true
			}
		}
	}
	dirs, _ := listCandidateDirs(repo)
	for _, dir := range dirs {
		pkg, _ := repo.ReadPackage(dir)
		if pkg == nil {
			continue
		}
		fileDialects := map[string]envfile.Dialect{}
		if dialect, hasDotenv := findDefaultDialect(pkg); hasDotenv {
			fileDialects[path.Join(dir, ".env")] = dialect
		}
		findExplicitFiles(listAllCommands(pkg), dir, fileDialects)
		if dialect, ok := fileDialects[file]; ok {
			dialects[dialect] = true
		}
	}
	return slices.Collect(maps.Keys(dialects))
}
