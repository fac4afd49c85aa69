// Package deploy checks that an app's production builds receive the SDK's variables and source files.
// It describes each deployment target once: its problems, their edits, the reverse edits, and the manual steps.
package deploy

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/security"
)

// target is a tool or a host on the path from the repository to a production build. Every function is optional.
type target struct {
	findProblems func(*Build) []Problem
	// remove returns the new text of each file from which it removes the SDK's variables and files.
	remove func(*Build) map[string]string
	// listSteps returns what the user must do, in Markdown.
	listSteps func(*Build) []string
}

func listTargets() []target {
	return []target{t3Env, turborepo, nx, docker, dockerSite, compose, fly, githubActions, vercel, netlify, cloudflare}
}

// Impact is the effect of a Problem on a production build.
type Impact int

// The impacts.
const (
	None        Impact = iota // only the project's conventions require the edit
	Conditional               // a build lacks the value in some conditions, such as a cache hit or a fresh clone
	Dropped                   // a build lacks the key, a custom ingestion URL or a source file
)

// Problem is a configuration that does not pass a variable or a file to the build.
type Problem struct {
	Impact       Impact
	File         string
	Offset       int // negative for the whole file
	Message, Fix string
	// FixedText is the content of File without the problem. It is empty if no correct edit is statically known.
	FixedText string
	// FixSummary describes FixedText in the plan, after the name of File. It is unique within File.
	FixSummary string
}

// Build is what the production build of one app requires.
type Build struct {
	repo      *project.Repo
	app       *framework.App
	variables []variable
	// files are the source files that initialize the SDK. During a removal, they are the deleted files.
	files []string

	images       []*image
	hasImageList bool
}

// variable is an env variable that the bundler reads at build time.
type variable struct {
	name     string
	readFile string // the source file that reads it
	envFile  string // the env file that sets it for a production build, or ""
	// isRequired is false for an ingestion URL that is unset, the SDK's default or on loopback.
	isRequired bool
}

// NewBuild returns the requirements of a traced app. An app without an active init call has none.
func NewBuild(t *trace.Trace) *Build {
	b := &Build{repo: t.Repo, app: t.App}
	calls := t.ListActiveInitCalls()
	if len(calls) == 0 || !t.App.RunsInBrowser() {
		return b
	}
	ingestionURL, _ := t.ResolveValue(calls[0].IngestionURL.Origins)
	parsed, err := url.Parse(ingestionURL)
	if b.addVariable(calls[0].APIKey.Origins, true) {
		b.addVariable(calls[0].IngestionURL.Origins, ingestionURL != "" && ingestionURL != manifests.GetEnv().IngestionURL && err == nil && !security.IsLoopback(parsed))
	}
	for _, file := range slices.Sorted(maps.Keys(t.RuntimeByFile)) {
		if fspath.Contains(t.App.Dir, file) && !strings.Contains(file, "#") { // "#" marks inline code
			b.files = append(b.files, file)
		}
	}
	for _, file := range t.Repo.ListFiles(t.App.Dir) { // the generated module's companions do not import the SDK
		if strings.HasPrefix(path.Base(file), "humanbehavior") && source.IsCode(file) && slices.ContainsFunc(b.files, func(loaded string) bool { return path.Dir(loaded) == path.Dir(file) }) {
			b.files = append(b.files, file)
		}
	}
	b.files = slices.Compact(slices.Sorted(slices.Values(b.files)))
	return b
}

// addVariable adds the variable that supplies a value, if the value depends on one at build time.
func (b *Build) addVariable(origins trace.Origins, isRequired bool) bool {
	env := &b.app.Env
	var selected variable
	for _, read := range origins.Reads {
		if read.NotExposedReason != "" || !b.isReadAtBuildTime(read) {
			continue
		}
		definition := env.Lookup(b.repo.Tree, env.ListModes()[1], read.Variable)
		if selected.name == "" || selected.envFile == "" && definition.Value != "" {
			selected = variable{name: read.Name, isRequired: isRequired}
			if read.At.File != nil {
				selected.readFile = read.At.File.Path
			}
			if definition.Value != "" {
				selected.envFile = definition.File
			}
		}
	}
	if selected.name != "" {
		b.variables = append(b.variables, selected)
	}
	return selected.name != ""
}

// isReadAtBuildTime is false for a variable that a server reads when it runs, as with Nuxt's runtimeConfig or a Remix loader.
func (b *Build) isReadAtBuildTime(read trace.Read) bool {
	if read.At.File != nil {
		if name := path.Base(read.At.File.Path); strings.Contains(name, ".config.") || strings.HasPrefix(name, "webpack.") {
			return !strings.HasPrefix(read.Name, "NUXT_")
		}
	}
	return textsearch.HasAnyPrefix(read.Name, b.app.Env.Prefixes...)
}

// HasBuildTimeKey reports whether the bundler reads the key from an env variable.
func (b *Build) HasBuildTimeKey() bool { return len(b.variables) > 0 }

// FindProblems returns the problems of every target.
func (b *Build) FindProblems() []Problem {
	var problems []Problem
	for _, t := range listTargets() {
		if t.findProblems != nil && len(b.files)+len(b.variables) > 0 {
			problems = append(problems, t.findProblems(b)...)
		}
	}
	return problems
}

// ListSteps returns the commands that give the values to each target that the project uses, in Markdown.
func (b *Build) ListSteps() []string {
	var steps []string
	for _, t := range listTargets() {
		if t.listSteps != nil && len(b.listUncommittedVariables()) > 0 {
			steps = append(steps, t.listSteps(b)...)
		}
	}
	return steps
}

// Remove returns the new text of each deployment config that references the SDK's variables or one of deletedFiles.
// It keeps the variables in a file that another app with the SDK may share.
func Remove(repo *project.Repo, app *framework.App, deletedFiles []string) map[string]string {
	texts := map[string]string{}
	for _, t := range listTargets() {
		if t.remove != nil {
			maps.Copy(texts, t.remove(&Build{repo: repo, app: app, files: deletedFiles}))
		}
	}
	maps.DeleteFunc(texts, func(file, text string) bool { return text == repo.ReadText(file) })
	return texts
}

// isRemovableVariable reports whether name is one of the SDK's variables, and no other app needs it in file.
func (b *Build) isRemovableVariable(file, name string) bool {
	sdk := b.app.GetSDK()
	return (framework.IsAPIKeyVariable(name) || strings.HasSuffix(name, sdk.URLVariable)) && !b.repo.IsSharedWithDependent(file, b.app.Dir, sdk.Name())
}

// isCommitted reports whether a fresh clone has the env file that sets v.
func (b *Build) isCommitted(v variable) bool {
	return v.envFile != "" && !strings.HasSuffix(v.envFile, ".local") && !git.MatchesIgnoreFiles(b.repo.Tree, v.envFile)
}

// listUncommittedVariables lists the required variables that a build of a fresh clone must get from its environment.
func (b *Build) listUncommittedVariables() []variable {
	return slices.DeleteFunc(slices.Clone(b.variables), func(v variable) bool { return !v.isRequired || b.isCommitted(v) })
}

// getImpact returns the impact of a target that does not pass on variables. hasValue reports whether the build has one anyway.
func (b *Build) getImpact(variables []variable, hasValue func(variable) bool) Impact {
	impact := None
	for _, v := range variables {
		switch {
		case !v.isRequired || b.isCommitted(v) && hasValue(v):
		case hasValue(v):
			impact = max(impact, Conditional)
		default:
			impact = Dropped
		}
	}
	return impact
}

func listNames(variables []variable) []string {
	return mapItems(variables, func(v variable) string { return v.name })
}

func joinNames(variables []variable) string { return strings.Join(listNames(variables), " and ") }

func mapItems[T any](items []T, format func(T) string) []string {
	results := make([]string, len(items))
	for i, item := range items {
		results[i] = format(item)
	}
	return results
}

// isNonProductionFile reports whether a file's name marks it as being for tests or development, where no key is expected.
func isNonProductionFile(file string) bool {
	return slices.ContainsFunc([]string{"test", "tests", "e2e", "ci", "dev", "development", "local", "playwright", "cypress"},
		func(word string) bool { return project.ContainsWord(strings.ToLower(path.Base(file)), word) })
}

// findOwnFiles lists the files near the app that apply to it and whose name matches accepts.
func (b *Build) findOwnFiles(purpose string, matches func(name string) bool) []string {
	files := b.repo.FindNearbyFiles(b.app.Dir, purpose, func(_, name string) bool { return matches(name) })
	return slices.DeleteFunc(files, func(file string) bool { return !b.repo.IsFileForApp(b.app.Dir, file) })
}
