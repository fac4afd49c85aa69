package lab

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/jsonedit"
	"github.com/example/hbwizard/internal/syntax/source"
)

// PlanScaffold returns the changes that add the starter labs to a project. Existing files and scripts are preserved.
func PlanScaffold(repo *project.Repo) ([]changeset.Change, error) {
	var changes []changeset.Change
	files, _ := fs.Glob(manifest.GetStarterFiles(), "*/*") // the pattern is valid
	for _, file := range files {
		text, err := fs.ReadFile(manifest.GetStarterFiles(), file)
		if err != nil {
			return nil, err
		}
		if name := path.Join(repo.Dir, manifest.CommittedDir, file); !repo.IsFile(name) {
			changes = append(changes, changeset.Change{Path: name, After: string(text), New: true})
		}
	}
	if len(changes) == len(files) { // existing labs are already in the project's format
		changes = append(changes, addPrettierConfig(repo))
	}
	scripts, err := addScripts(repo)
	changes = append(changes, addIgnoreRule(repo), scripts)
	return slices.DeleteFunc(changes, func(change changeset.Change) bool { return change.Before == change.After }), err
}

// prettierConfig is the layout of the starter files. Prettier uses the config nearest to a file, and prefers it to .editorconfig.
const prettierConfig = `# The layout of the files in this directory. Delete this file to format them with the project's settings.
tabWidth: 2
printWidth: 120
endOfLine: auto
`

// addPrettierConfig returns no change unless the project uses Prettier, whose config can be code and so cannot be read.
func addPrettierConfig(repo *project.Repo) changeset.Change {
	hasConfig := func(dir string) bool {
		return slices.ContainsFunc(repo.ListNames(dir), func(name string) bool {
			return strings.HasPrefix(name, ".prettierrc") || strings.HasPrefix(name, "prettier.config.")
		})
	}
	labsDir := path.Join(repo.Dir, manifest.CommittedDir)
	usesPrettier := slices.ContainsFunc(repo.ListAncestorDirs(repo.Dir), func(dir string) bool {
		return hasConfig(dir) || strings.Contains(repo.ReadText(path.Join(dir, "package.json")), "prettier")
	})
	if !usesPrettier || hasConfig(labsDir) {
		return changeset.Change{}
	}
	return changeset.Change{Path: path.Join(labsDir, ".prettierrc.yaml"), After: prettierConfig, New: true}
}

func addIgnoreRule(repo *project.Repo) changeset.Change {
	name := path.Join(repo.Dir, ".gitignore")
	before := repo.ReadText(name)
	for line := range strings.Lines(strings.TrimPrefix(before, source.BOM)) {
		if strings.Trim(line, "/ \r\n") == manifest.IgnoredDir {
			return changeset.Change{}
		}
	}
	return changeset.Change{Path: name, Before: before, After: source.AppendLines(before, manifest.IgnoredDir+"/"), New: !repo.IsFile(name)}
}

// addScripts returns no change if the project has no package.json.
func addScripts(repo *project.Repo) (changeset.Change, error) {
	name := path.Join(repo.Dir, "package.json")
	if !repo.IsFile(name) {
		return changeset.Change{}, nil
	}
	if _, err := repo.ReadPackage(repo.Dir); err != nil {
		return changeset.Change{}, err
	}
	change := changeset.Change{Path: name, Before: repo.ReadText(name), After: repo.ReadText(name)}
	for _, subcommand := range []string{"run", "verify", "watch"} {
		var err error
		if change.After, err = jsonedit.AddEntry(change.After, "scripts", "dependencies", "lab:"+subcommand, "wizard lab "+subcommand); err != nil {
			return changeset.Change{}, fmt.Errorf("adding the lab scripts to package.json: %w", err)
		}
	}
	return change, nil
}
