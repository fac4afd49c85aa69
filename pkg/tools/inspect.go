package tools

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/resolve"
	"github.com/example/hbwizard/internal/repo/vfs"
)

type inspectOut struct {
	Package    string              `json:"package"`
	Version    string              `json:"version"`
	Subpaths   []string            `json:"subpaths"`
	Exports    map[string][]string `json:"exports"`
	Signatures []string            `json:"signatures"`
	Next       string              `json:"next"`
}

func inspectInstalledSDK(_ context.Context, c *call, in appIn) (inspectOut, error) {
	app, err := c.selectInstalledApp(in.App)
	if err != nil {
		return inspectOut{}, err
	}
	sdk := app.GetSDK()
	installed := c.repo.FindInstalledPackage(app.Dir, sdk.Name())
	if installed == nil {
		return inspectOut{}, errors.New(sdk.Name() + " is not installed; call add_sdk_package, or read_sdk_contract for the tested version")
	}
	out := inspectOut{Package: sdk.Name(), Version: installed.Version, Exports: map[string][]string{}, Next: "Initialize it with " + sdk.Usage + "."}
	exports, _ := installed.Exports.(map[string]any)
	out.Subpaths = slices.Sorted(maps.Keys(exports))
	for subpath := range sdk.Exports {
		for _, entry := range resolve.ListExportedFiles(installed, subpath) {
			if text := c.repo.ReadText(path.Join(installed.Dir, entry)); out.Exports[subpath] == nil {
				out.Exports[subpath] = parseExportNames(text)
			}
		}
	}
	for subpath, dependency := range sdk.BrokenSubpaths {
		if exports[subpath] != nil && !installed.HasDependency(dependency) {
			out.Next += " Do not import " + subpath + ": it requires " + dependency + "."
		}
	}
	out.Signatures = findSignatures(c.repo, installed, sdk.Signatures)
	return out, nil
}

// parseExportNames reads the final export clause of a bundle. Parsing the entire bundle would dominate the call's duration.
func parseExportNames(bundle string) []string {
	var names []string
	offset := max(strings.LastIndex(bundle, "export {"), strings.LastIndex(bundle, "export{"))
	if offset < 0 {
		return nil
	}
	clause, _, _ := strings.Cut(bundle[offset:], "}")
	for item := range strings.SplitSeq(clause[strings.Index(clause, "{")+1:], ",") {
		if words := strings.Fields(item); len(words) > 0 {
			names = append(names, words[len(words)-1])
		}
	}
	slices.Sort(names)
	return names
}

// findSignatures returns the declarations in the package's types that start with one of prefixes.
func findSignatures(repo *project.Repo, installed *project.Package, prefixes []string) []string {
	var found []string
	for _, file := range listDeclarationFiles(repo.Tree, installed.Dir, 5) {
		text := repo.ReadText(file)
		for _, prefix := range prefixes {
			_, rest, ok := strings.Cut(text, prefix)
			if ok && !slices.ContainsFunc(found, func(signature string) bool { return strings.HasPrefix(signature, prefix) }) {
				found = append(found, extractDeclaration(prefix+rest))
			}
		}
	}
	slices.Sort(found)
	return found
}

func listDeclarationFiles(files *vfs.Tree, dir string, depth int) []string {
	var found []string
	for _, name := range files.ListNames(dir) {
		if strings.HasSuffix(name, ".d.ts") {
			found = append(found, path.Join(dir, name))
		} else if depth > 0 && name != "node_modules" && files.IsDir(path.Join(dir, name)) {
			found = append(found, listDeclarationFiles(files, path.Join(dir, name), depth-1)...)
		}
	}
	return found
}

// extractDeclaration returns text up to the terminating semicolon, on one line.
func extractDeclaration(text string) string {
	depth := 0
	for i, c := range text {
		if depth += strings.Count("({", string(c)) - strings.Count(")}", string(c)); depth <= 0 && c == ';' {
			text = text[:i]
			break
		}
	}
	return strings.Join(strings.Fields(text[:min(len(text), 2000)]), " ")
}
