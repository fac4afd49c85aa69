package doctor

import (
	"path"

	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/lab"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/repo/git"
)

func (e *checker) checkLabs() []diagnostic.Check {
	var checks []diagnostic.Check
	for _, listed := range manifest.List(e.Repo.Dir) {
		if listed.Origin != "built-in" && !listed.Shadowed {
			checks = append(checks, e.checkLab(listed.Name)...)
		}
	}
	if len(checks) == 0 {
		return newChecks("labs", diagnostic.OK, "none yet; `wizard lab init` writes some", "")
	}
	// The first run writes an ignore rule of its own.
	if run := path.Join(e.Repo.Dir, manifest.IgnoredDir, "runs", "any"); e.Repo.IsDir(path.Dir(run)) && !git.GetPathStatuses(e.ctx, e.Repo.Tree, run)[run].Ignored {
		return append(checks, newChecks("lab runs", diagnostic.Problem, "git does not ignore "+manifest.IgnoredDir, "add "+manifest.IgnoredDir+"/ to .gitignore")...)
	}
	return append(checks, newChecks("lab runs", diagnostic.OK, "kept out of git", "")...)
}

// checkLab reports an unmet requirement as a note, since variables may come from --env-file.
func (e *checker) checkLab(name string) []diagnostic.Check {
	opened, err := lab.Open(e.Repo, lab.Options{Name: name, App: e.App, Env: e.Env})
	if err != nil {
		return newChecks("lab "+name, diagnostic.Problem, err.Error(), "correct the file, then run `wizard lab preflight "+name+"`")
	}
	if unmet := lab.FilterFailedChecks(opened.Preflight(e.ctx, false)); len(unmet) > 0 {
		return newChecks("lab "+name, diagnostic.Note, unmet[0].Detail, unmet[0].Fix)
	}
	return newChecks("lab "+name, diagnostic.OK, "ready", "")
}
