package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Usage is a line of the project's code that depends on the SDK or on a generated file.
type Usage struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Source string `json:"source"`
}

func newUsage(repo *project.Repo, file string, offset int) Usage {
	const maxSourceLength = 160
	text := repo.ReadText(file)
	offset = min(offset, len(text))
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:offset], '\n')+1:], "\n")
	return Usage{repo.DisplayPath(file), source.GetLineNumber(text, offset), fmt.Sprintf("%.*s", maxSourceLength, redact.Text(strings.TrimSpace(line)))}
}

func (u Usage) String() string { return fmt.Sprintf("%s:%d  %s", u.File, u.Line, u.Source) }

// reference is a string literal that names a module: in an import, a config file or a test's mock.
type reference struct {
	file      string
	offset    int // of the opening quote
	specifier string
	target    string // the project file that specifier resolves to, if any
}

func (r reference) getPackageName() string {
	name, _ := project.SplitSpecifier(r.specifier)
	return name
}

// listProjectFiles returns the files of app's package, with tests and the hidden directories or other packages that contain entries.
func listProjectFiles(repo *project.Repo, app *framework.App) []string {
	files := slices.Concat(repo.ListFiles(app.Package.Dir), app.ListEntryFiles())
	for _, entryEdit := range app.InitStrategy.EntryEdits {
		files = append(files, entryEdit.File)
	}
	dirs := []string{app.Dir, path.Join(app.Dir, ".storybook")}
	for _, file := range app.ListEntryFiles() {
		enclosing := repo.FindEnclosingPackage(path.Dir(file))
		if strings.Contains(strings.TrimPrefix(path.Dir(file), app.Package.Dir), "/.") || enclosing != nil && enclosing.Dir != app.Package.Dir {
			dirs = append(dirs, path.Dir(file))
		}
	}
	for _, dir := range dirs {
		isOutput := func(file string) bool { // a site generator builds into its hidden directory
			return strings.HasPrefix(path.Base(dir), ".") && fspath.Contains(path.Join(dir, "dist"), file)
		}
		files = append(files, slices.DeleteFunc(repo.ListFiles(dir), isOutput)...)
	}
	if app.Site != nil {
		files = append(slices.DeleteFunc(files, app.Site.IsOutput), repo.ListFiles(app.Site.GetDir())...)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !repo.IsFile(file) })
}

var getQuotedNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("['\"`]([^'\"`\\s]*" + generatedPrefix + "[^'\"`\\s]*)['\"`]")
})

// findReferences returns the references outside comments that satisfy matches, which receives them
// concurrently and without an offset. Unlike the tracer, it reads tests and configs too.
func findReferences(repo *project.Repo, app *framework.App, matches func(reference) bool) []reference {
	resolver, files := app.NewResolver(repo), listProjectFiles(repo, app)
	referencesByFile := make([][]reference, len(files))
	parallel.ForEach(len(files), func(i int) {
		for _, specifier := range scanSpecifiers(repo, files[i]) {
			ref := reference{file: files[i], specifier: specifier, target: resolver.Resolve(files[i], specifier)}
			if !matches(ref) {
				continue
			}
			for _, quote := range []string{"'", `"`, "`"} {
				for _, ref.offset = range findInCode(repo.ReadText(ref.file), quote+specifier+quote) {
					referencesByFile[i] = append(referencesByFile[i], ref)
				}
			}
		}
	})
	references := slices.Concat(referencesByFile...)
	slices.SortFunc(references, func(a, b reference) int { return cmp.Or(cmp.Compare(a.file, b.file), a.offset-b.offset) })
	return references
}

// scanSpecifiers returns the distinct import specifiers in a file, and any other string that may name a generated file.
func scanSpecifiers(repo *project.Repo, file string) []string {
	if !source.IsCode(file) && path.Ext(file) != ".mdx" {
		return nil
	}
	return repo.Memoize("references", file, func() []string {
		text := repo.ReadText(file)
		specifiers := source.ScanSpecifiers(file, text)
		if strings.Contains(text, generatedPrefix) {
			for _, match := range getQuotedNamePattern().FindAllStringSubmatch(text, -1) {
				specifiers = append(specifiers, match[1])
			}
		}
		slices.Sort(specifiers)
		return slices.Compact(specifiers)
	})
}

// findInCode returns the offsets of substring in text, except inside a longer identifier or in a comment that starts its line.
func findInCode(text, substring string) []int {
	isIdentifierByte := func(offset int) bool {
		return 0 <= offset && offset < len(text) && (unicode.IsLetter(rune(text[offset])) || strings.IndexByte("0123456789_$", text[offset]) >= 0)
	}
	isBoundary := func(offset int) bool { return !isIdentifierByte(offset-1) || !isIdentifierByte(offset) }
	var offsets []int
	for offset := 0; ; offset += len(substring) {
		index := strings.Index(text[offset:], substring)
		if index < 0 {
			return offsets
		}
		if offset += index; isBoundary(offset) && isBoundary(offset+len(substring)) && !isInComment(text, offset) {
			offsets = append(offsets, offset)
		}
	}
}

// isInComment ignores an opener in the middle of a line, which may be part of a URL or a glob.
func isInComment(text string, offset int) bool {
	for opener, closer := range map[string]string{"//": "\n", "/*": "*/", "<!--": "-->"} {
		unclosed := text[strings.LastIndex(text[:offset], closer)+1 : offset]
		for line := range strings.Lines(unclosed) {
			if strings.HasPrefix(strings.TrimLeft(line, " \t{"+source.BOM), opener) {
				return true
			}
		}
	}
	return false
}

// findImport returns the static import or re-export of a reference, and the script that contains it.
func findImport(repo *project.Repo, ref reference) (*source.File, source.Dependency, bool) {
	if file, err := repo.ParseFile(ref.file); err == nil {
		for _, script := range append([]*source.File{file}, file.Scripts...) {
			if i := slices.IndexFunc(script.Dependencies, func(dependency source.Dependency) bool { return dependency.Pos == ref.offset }); i >= 0 {
				return script, script.Dependencies[i], true
			}
		}
	}
	return nil, source.Dependency{}, false
}

// FindDanglingImports returns the imports in after whose file, package or export exists only in before.
// The two views of a repository differ in changedFiles.
func FindDanglingImports(before, after *project.Repo, changedFiles []string) []Usage {
	var usages []Usage
	for _, app := range framework.Detect(before) {
		if !slices.ContainsFunc(changedFiles, func(file string) bool {
			return fspath.Contains(app.Package.Dir, file) && (source.IsCode(file) || path.Base(file) == "package.json")
		}) {
			continue
		}
		resolver := app.NewResolver(before)
		for _, ref := range findReferences(after, app, func(ref reference) bool {
			if ref.target == "" {
				dir, name := path.Dir(ref.file), ref.getPackageName()
				return resolver.Resolve(ref.file, ref.specifier) != "" || before.FindDeclaringPackage(dir, name) != nil && after.FindDeclaringPackage(dir, name) == nil
			}
			return slices.Contains(changedFiles, ref.target)
		}) {
			if usage := newUsage(after, ref.file, ref.offset); (ref.target == "" || importsRemovedExport(before, after, ref)) && !slices.Contains(usages, usage) {
				usages = append(usages, usage)
			}
		}
	}
	return usages
}

func importsRemovedExport(before, after *project.Repo, ref reference) bool {
	hasExport := func(repo *project.Repo, name string) bool {
		file, err := repo.ParseFile(ref.target)
		return err == nil && file.Exports[name] != nil
	}
	_, dependency, _ := findImport(after, ref)
	return slices.ContainsFunc(slices.Collect(maps.Values(dependency.Bindings)), func(name string) bool { return hasExport(before, name) && !hasExport(after, name) })
}
