// Package changeset shows, applies and undoes changes to a project's files.
package changeset

import (
	"fmt"
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
)

// Change is the complete new content of one file.
type Change struct {
	Path          string
	Before, After string
	New           bool
	Delete        bool // the file is deleted, and After is empty
	// Names, when set, replace the diff: the variables that an env file gains.
	Names []string
	// RemovedNames, when set, replace the diff too: the variables that an env file loses.
	RemovedNames []string
	// Summary, when set, replaces the diff of a long generated file.
	Summary string
	// Private makes a new file readable by its owner only.
	Private bool
}

// FormatDiff renders changes as a unified diff, with paths relative to dir.
func FormatDiff(dir string, changes []Change) string {
	var diff strings.Builder
	for _, change := range changes {
		name := fspath.Rel(dir, change.Path)
		from, to := "a/"+name, "b/"+name
		if change.New {
			from = "/dev/null"
		}
		heading := "names only"
		if change.Delete {
			to, heading = "/dev/null", "file deleted"
		} else if change.Summary != "" {
			heading = change.Summary
		} else if change.Names == nil && change.RemovedNames == nil {
			unified, _ := udiff.ToUnified(from, to, change.Before, udiff.Lines(change.Before, change.After), countContextLines(name)) // fails only for inconsistent edits
			diff.WriteString(unified)
			continue
		}
		fmt.Fprintf(&diff, "--- %s\n+++ %s\n@@ %s @@\n", from, to, heading)
		for _, variable := range change.RemovedNames {
			fmt.Fprintf(&diff, "-%s\n", variable)
		}
		for _, variable := range change.Names {
			fmt.Fprintf(&diff, "+%s\n", variable)
		}
	}
	return diff.String()
}

// countContextLines returns 0 for deployment and backend configs, which often have passwords near the edited lines.
func countContextLines(name string) int {
	for _, marker := range []string{"dockerfile", "containerfile", "caddy", "nginx", ".conf", ".htaccess", ".template", ".yml", ".yaml", ".toml", ".py", ".rb"} {
		if strings.Contains(strings.ToLower(path.Base(name)), marker) && !source.IsCode(name) {
			return 0
		}
	}
	return udiff.DefaultContextLines
}
