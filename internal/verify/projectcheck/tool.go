// Package projectcheck runs a project's own type check and lint, and keeps the
// errors that an install caused. It never runs a build.
package projectcheck

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

// Kind is a kind of check.
type Kind string

// The kinds.
const (
	Typecheck Kind = "typecheck"
	Lint      Kind = "lint"
)

// Kinds lists them.
var Kinds = []Kind{Typecheck, Lint}

// Tool is the check of one kind that a project can run.
type Tool struct {
	Name        string
	Unavailable string // why it cannot run
	binary      string
	// listInvocations lists the arguments of each run, given the files to lint and a temporary directory.
	listInvocations func(files []string, scratch string) [][]string
	parse           func(lines []string) []Diagnostic
}

// SelectTool selects the tool for a kind of check.
func SelectTool(repo *project.Repo, app *framework.App, kind Kind) Tool {
	tool := selectTypeChecker(repo, app)
	if kind == Lint {
		tool = selectLinter(repo, app)
	}
	if tool.binary = repo.FindBinary(app.Dir, tool.Name); tool.Unavailable == "" && tool.binary == "" {
		tool.Unavailable = tool.Name + " is not installed"
	}
	return tool
}

func selectTypeChecker(repo *project.Repo, app *framework.App) Tool {
	fixed := func(args ...string) func([]string, string) [][]string {
		return func([]string, string) [][]string { return [][]string{args} }
	}
	configs := slices.DeleteFunc(repo.FindTSConfigs(app.Dir), func(config *project.TSConfig) bool {
		return config.Empty || path.Base(config.File) == "jsconfig.json" || !fspath.Contains(app.Package.Dir, config.File)
	})
	switch checker := app.Framework.TypeChecker; {
	case app.Package.HasDependency("svelte-check"):
		return Tool{Name: "svelte-check", listInvocations: fixed("--output", "machine", "--threshold", "error"), parse: newLineParser(svelteLine)}
	case checker != nil && app.Package.HasDependency(checker.Dependency):
		return Tool{Name: checker.Command[0], listInvocations: fixed(checker.Command[1:]...), parse: newLineParser(checker.ErrorPattern)}
	case len(configs) == 0:
		return Tool{Name: "tsc", Unavailable: "the app has no tsconfig.json that checks anything"}
	}
	tool := Tool{Name: "tsc", parse: newLineParser(tscLine)}
	if repo.FindDeclaringPackage(app.Dir, "vue-tsc") != nil {
		tool.Name = "vue-tsc"
	}
	tool.listInvocations = func(_ []string, tempDir string) (runs [][]string) {
		for _, config := range configs {
			args := []string{"-p", fspath.Rel(app.Dir, config.File), "--noEmit", "--pretty", "false"}
			if project.IsTSOptionEnabled([]*project.TSConfig{config}, "incremental", "composite") { // would write into the project
				args = append(args, "--tsBuildInfoFile", path.Join(tempDir, "tsbuildinfo"))
			}
			runs = append(runs, args)
		}
		return runs
	}
	return tool
}

func selectLinter(repo *project.Repo, app *framework.App) Tool {
	configured := func(prefixes ...string) bool {
		return slices.ContainsFunc(repo.ListAncestorDirs(app.Dir), func(dir string) bool {
			return slices.ContainsFunc(repo.ListNames(dir), func(name string) bool {
				return textsearch.HasAnyPrefix(name, prefixes...)
			})
		})
	}
	onFiles := func(args ...string) func([]string, string) [][]string {
		return func(files []string, _ string) [][]string {
			if len(files) == 0 {
				return nil
			}
			return [][]string{slices.Concat(args, files)}
		}
	}
	scripts := strings.Join(slices.Collect(maps.Values(app.Package.Scripts)), " ")
	switch {
	case configured("eslint.config.", ".eslintrc") || strings.Contains(repo.ReadText(app.Package.GetManifestPath()), `"eslintConfig"`):
		return Tool{Name: "eslint", listInvocations: onFiles("--format", "json"), parse: parseESLintReport}
	case configured("biome.json"):
		return Tool{Name: "biome", listInvocations: onFiles("lint", "--reporter=github", "--no-errors-on-unmatched"), parse: parseGitHubAnnotations}
	case configured(".oxlintrc", "oxlint.config.") || strings.Contains(scripts, "oxlint"):
		return Tool{Name: "oxlint", listInvocations: onFiles("--format=github"), parse: parseGitHubAnnotations}
	}
	return Tool{Name: "lint", Unavailable: "the app has no ESLint, Biome or oxlint config"}
}

// FindExecutedFile returns one of the given files that a check might execute, or "":
// a config of the app or its workspace, or something that one imports.
func FindExecutedFile(repo *project.Repo, app *framework.App, kind Kind, files []string, isConfig func(string) bool) string {
	if name := SelectTool(repo, app, kind).Name; len(files) == 0 || name == "tsc" || name == "biome" { // these run no code of the project's
		return ""
	}
	var queue []string
	for _, dir := range repo.ListAncestorDirs(app.Dir) {
		for _, name := range repo.ListNames(dir) {
			if file := path.Join(dir, name); isConfig(repo.DisplayPath(file)) {
				queue = append(queue, file)
			}
		}
	}
	for _, file := range files { // a linter finds configs further down too
		if isConfig(repo.DisplayPath(file)) {
			return file
		}
	}
	resolver := app.NewResolver(repo)
	for i := 0; i < len(queue); i++ {
		if slices.Contains(files, queue[i]) {
			return queue[i]
		}
		for _, specifier := range source.ScanSpecifiers(queue[i], repo.ReadText(queue[i])) {
			if target := resolver.Resolve(queue[i], specifier); source.IsCode(target) && !slices.Contains(queue, target) {
				queue = append(queue, target)
			}
		}
	}
	return ""
}
