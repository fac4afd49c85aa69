package install

import (
	"path"
	"slices"

	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// UndoResult is the outcome of an undo.
type UndoResult struct {
	Status   finding.Status `json:"status"`
	Restored []string       `json:"restored"`
	Removed  []string       `json:"removed"`
	Copies   string         `json:"copies,omitempty"` // the directory of the files that were saved first
	// Dangling lists the imports that the undo leaves unresolved. If there are any, Status is needs-attention.
	Dangling []recipe.Usage `json:"dangling,omitempty"`
	Next     string         `json:"next"`
}

// Undo reverts the last run, if approve returns nil for the preview.
func Undo(repo *project.Repo, force bool, approve func(UndoResult) error) (UndoResult, error) {
	journal, err := changeset.OpenLast(repo)
	if err != nil {
		return UndoResult{}, err
	}
	defer journal.Close()
	plan, err := journal.PlanUndo()
	if err != nil {
		return UndoResult{}, err
	}
	result := UndoResult{Status: finding.Success, Restored: listDisplayPaths(repo, plan.Restore), Removed: listDisplayPaths(repo, plan.Remove), Next: "Undone."}
	if force || len(plan.Edited) == 0 {
		if result.Dangling, err = findDanglingImports(repo, journal, plan); err != nil {
			return UndoResult{}, err
		}
		if len(result.Dangling) > 0 {
			result.Status = finding.NeedsAttention
			result.Next += " The app will not build until you remove the dangling imports."
		}
		if err := approve(result); err != nil {
			return UndoResult{}, err
		}
		if plan, err = journal.PlanUndo(); err != nil { // files may have changed during the confirmation
			return UndoResult{}, err
		}
	}
	if result.Copies, err = plan.Apply(force); result.Copies != "" {
		result.Next += " Some files may have contained other changes, so copies are in " + result.Copies + "."
	}
	if slices.ContainsFunc(plan.Restore, func(file string) bool { return path.Base(file) == "package.json" }) {
		result.Next += " node_modules was left as it is; your package manager's install prunes it."
	}
	return result, err
}

func findDanglingImports(repo *project.Repo, journal *changeset.Journal, plan *changeset.Undo) ([]recipe.Usage, error) {
	originals, err := journal.ReadOriginals()
	if err != nil {
		return nil, err
	}
	restored := map[string]string{}
	for _, file := range plan.Restore {
		restored[file] = string(originals[file])
	}
	before := repo.Reopen()
	return recipe.FindDanglingImports(before, before.WithOverlay(restored).WithoutFiles(plan.Remove...), slices.Concat(plan.Restore, plan.Remove)), nil
}

func listDisplayPaths(repo *project.Repo, files []string) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = repo.DisplayPath(file)
	}
	slices.Sort(names)
	return names
}
