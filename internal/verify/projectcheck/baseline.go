package projectcheck

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/repo/project"
)

// snapshot maps each changed file to its earlier content, which is nil for a new file.
type snapshot = map[string][]byte

// Baseline is the project's state before the install. With the zero value, no error can be attributed.
type Baseline struct {
	snapshots  []snapshot // newest first
	isRevision bool
}

// FindBaseline uses a git revision if one is given, else the journals of the installs.
func FindBaseline(ctx context.Context, repo *project.Repo, revision string) (Baseline, error) {
	if revision != "" {
		originals, err := git.ReadOriginalFiles(ctx, repo.Tree, revision)
		return Baseline{[]snapshot{originals}, true}, err
	}
	var baseline Baseline
	for journal, err := range changeset.ListRuns(repo.Root) {
		if err != nil {
			break // older journals would omit this one's changes
		}
		if kind := journal.GetKind(); kind == changeset.KindInstall || kind == "" {
			originals, err := journal.ReadOriginals()
			if err != nil {
				return Baseline{}, err
			}
			baseline.snapshots = append(baseline.snapshots, originals)
		}
	}
	return baseline, nil
}

// resolveOriginals returns the files as they were before the run that added the SDK, or nil if there is no baseline.
// It also returns the importers that imported the SDK even then, whose errors cannot be attributed.
func (b Baseline) resolveOriginals(sdkName string, importers []string) (originals snapshot, unattributed []string) {
	if len(b.snapshots) == 0 {
		return nil, importers
	} else if b.isRevision {
		return b.snapshots[0], nil
	}
	addsImport := func(files snapshot, importer string) bool {
		content, changed := files[importer]
		return changed && !bytes.Contains(content, []byte(sdkName))
	}
	// Later runs, such as a key rotation, say nothing about the code that the install added.
	oldest := slices.IndexFunc(b.snapshots, func(files snapshot) bool {
		return slices.ContainsFunc(importers, func(importer string) bool { return addsImport(files, importer) })
	})
	originals = snapshot{}
	for _, files := range b.snapshots[:max(oldest, 0)+1] {
		maps.Copy(originals, files)
	}
	return originals, slices.DeleteFunc(slices.Clone(importers), func(importer string) bool { return addsImport(originals, importer) })
}
