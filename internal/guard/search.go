package guard

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/scan"
)

// maxSearchSize bounds the bytes that the guard reads to predict a search, so that the hook ends within its timeout.
const maxSearchSize = 64 << 20

const narrowSearchHint = "Narrow the search with path or glob, or list only file names."

// check runs the search itself, and denies it if the result would have a withheld line. Afterwards it could only abort the run.
func (o Search) check(g *Guard) error {
	target, err := g.resolvePath(g.WorkingDir, o.Path)
	if err != nil {
		return err
	}
	for _, glob := range o.Globs {
		if strings.HasPrefix(glob, "!") {
			continue
		}
		if err := g.checkGlobPattern(target, glob); err != nil {
			return err
		}
		if matchesSensitivePath(glob) {
			return newDenial("%s matches private files. For env files, use check_env_keys.", glob)
		}
	}
	files := []string{target}
	if !g.project.IsDir(target) {
		err = ReadFile{Path: target, IsRedacted: true}.check(g)
	} else if o.ReturnsLines && !o.IsRedacted {
		files = o.listSearchedFiles(g, target)
	}
	if err != nil || !o.ReturnsLines || o.IsRedacted {
		return err
	}
	return o.checkMatches(g, files)
}

// listSearchedFiles returns the files that ripgrep opens below root, apart from dependencies and the paths that the host's deny rules hide.
func (o Search) listSearchedFiles(g *Guard, root string) (files []string) {
	for dirs := []string{root}; len(dirs) > 0; {
		var probes []string // one path in each subdirectory
		for _, dir := range dirs {
			entries, _ := os.ReadDir(dir) // the tool cannot read it either
			for _, entry := range entries {
				name := path.Join(dir, entry.Name())
				isIncluded, isExcluded := o.matchGlobs(g, root, name)
				switch {
				case isExcluded || entry.Name() == "node_modules" || security.IsSensitivePath(g.project.DisplayPath(name)) && !entry.IsDir() || entry.Name() == ".git":
				case entry.IsDir():
					probes = append(probes, name+"/file")
				case entry.Type().IsRegular() && (isIncluded || !o.hasIncludeGlob()):
					files = append(files, name)
				}
			}
		}
		ignored := g.filterIgnored(probes...)
		dirs = nil
		for _, probe := range probes {
			if dir := path.Dir(probe); !slices.Contains(ignored, probe) || o.searchesIgnored(g, root, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return files
}

func (o Search) hasIncludeGlob() bool {
	return slices.ContainsFunc(o.Globs, func(glob string) bool { return !strings.HasPrefix(glob, "!") })
}

// matchGlobs applies the filters as ripgrep does: the last one that matches decides.
func (o Search) matchGlobs(g *Guard, root, name string) (isIncluded, isExcluded bool) {
	for _, glob := range slices.Backward(o.Globs) {
		pattern, isNegated := strings.CutPrefix(glob, "!")
		if slices.ContainsFunc([]string{path.Base(name), fspath.Rel(root, name), fspath.Rel(g.WorkingDir, name)}, func(candidate string) bool {
			return doublestar.MatchUnvalidated(strings.Trim(pattern, "/"), candidate)
		}) {
			return !isNegated, isNegated
		}
	}
	return false, false
}

// searchesIgnored reports whether ripgrep opens name although it is ignored: a glob overrides ignore files, and they apply only in a checkout.
func (o Search) searchesIgnored(g *Guard, root, name string) bool {
	isIncluded, _ := o.matchGlobs(g, root, name)
	return isIncluded || !git.IsCheckout(g.project.Tree)
}

func (o Search) checkMatches(g *Guard, files []string) error {
	pattern, err := regexp.Compile("(?m)" + o.Pattern)
	if err != nil {
		return newDenial("The pattern cannot be checked (%v). Use RE2 syntax.", err)
	}
	texts, totalSize := map[string]string{}, 0
	for _, file := range files {
		text := g.project.ReadText(file)
		if totalSize += len(text); totalSize > maxSearchSize {
			return newDenial("The search covers more than %d MiB. %s", maxSearchSize>>20, narrowSearchHint)
		} else if pattern.MatchString(text) {
			texts[file] = text
		}
	}
	matched := slices.Sorted(maps.Keys(texts))
	root, _ := g.resolvePath(g.WorkingDir, o.Path) // checked by the caller
	for _, file := range g.filterIgnored(matched...) {
		// ripgrep also searches an ignored directory that is given as its path.
		if o.searchesIgnored(g, root, file) || len(g.filterIgnored(root+"/file")) > 0 {
			return newDenial("The search would return lines of %s, which is ignored by git and may contain secrets. %s", g.project.DisplayPath(file), narrowSearchHint)
		}
		delete(texts, file)
	}
	for _, file := range matched {
		if finding, ok := o.findWithheldMatch(pattern, g.project.DisplayPath(file), texts[file]); ok {
			return newDenial("The search would return line %d of %s. %s %s", finding.Line, g.project.DisplayPath(file), finding.Message, narrowSearchHint)
		}
	}
	return nil
}

// findWithheldMatch returns a finding that is on a matching line, or within the context of one.
func (o Search) findWithheldMatch(pattern *regexp.Regexp, name, text string) (scan.Finding, bool) {
	findings, _ := scan.FindWithheld(name, text) // on an error, the scan of the result fails too
	if len(findings) == 0 {
		return scan.Finding{}, false
	}
	line, offset := 1, 0
	for _, bounds := range pattern.FindAllStringIndex(text, -1) {
		line, offset = line+strings.Count(text[offset:bounds[0]], "\n"), bounds[0]
		endLine := line + strings.Count(text[bounds[0]:bounds[1]], "\n")
		for _, f := range findings {
			if f.Line <= endLine+o.ContextLineCount && f.EndLine >= line-o.ContextLineCount {
				return f, true
			}
		}
	}
	return scan.Finding{}, false
}

// compileLinePrefix matches the "file:12:" or "file-12-" that a search puts before a line.
var compileLinePrefix = textsearch.CompileLazily(`^(?:(.{1,300}?)[:-])?\d+[:-]`)

// scanSearchResult scans each file's lines without their prefixes, which would split a sentence.
// It skips the lines of a file that has no finding, because a public key or a prompt is recognizable only in context.
func (g *Guard) scanSearchResult(search Search, output string) error {
	linesByFile := g.groupLinesByFile(search, output)
	if err := scanResult("a search result", strings.Join(linesByFile[""], ""), search.IsRedacted); err != nil {
		return err
	}
	delete(linesByFile, "")
	files := slices.Sorted(maps.Keys(linesByFile))
	readable := g.FilterReadable(files)
	for _, file := range files {
		name, text := g.project.DisplayPath(file), g.project.ReadText(file)
		if search.ReturnsLines && !slices.Contains(readable, file) && !strings.Contains(file, "/node_modules/") {
			return newAbort("The run was stopped: a search returned lines of %s, which is private.", name)
		}
		lines := linesByFile[file]
		if findings, err := scan.CheckInput(name, text); err == nil && len(findings) == 0 {
			lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(text, strings.TrimSpace(line)) })
		}
		if err := scanResult(name, strings.Join(lines, ""), search.IsRedacted); err != nil {
			return err
		}
	}
	return nil
}

// groupLinesByFile groups a search's lines by the file that they come from. The key "" has the other lines.
func (g *Guard) groupLinesByFile(search Search, output string) map[string][]string {
	lines := map[string][]string{}
	for line := range strings.Lines(output) {
		name, rest, _ := strings.Cut(line, ":")
		if prefix := compileLinePrefix().FindStringSubmatch(line); prefix != nil {
			name, rest = prefix[1], line[len(prefix[0]):]
		}
		if target := fspath.Join(g.WorkingDir, search.Path); g.project.IsFile(target) { // its lines have no file name
			name, rest = target, strings.TrimLeft(line, "0123456789:-")
		}
		if file := fspath.Join(g.WorkingDir, name); rest != "" && g.project.IsFile(file) {
			lines[file] = append(lines[file], rest)
		} else {
			lines[""] = append(lines[""], line)
		}
	}
	return lines
}
