package recipe

import (
	"maps"
	"slices"

	"github.com/example/hbwizard/internal/analysis/deploy"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/changeset"
)

// deploymentFeature passes the variables and the new files to the project's production builds.
var deploymentFeature = feature{add: (*planner).fixDeployments, remove: (*planner).removeFromDeployments, isRemovedLate: true}

// fixDeployments applies the known edits. The rules report the remaining problems.
// In an existing install it edits only what breaks a build.
func (p *planner) fixDeployments() error {
	isFirstInstall := slices.ContainsFunc(p.Changes, func(change changeset.Change) bool { return change.New && change.Path == p.modulePath })
	attempted := map[[2]string]bool{}
	getID := func(problem deploy.Problem) [2]string {
		return [2]string{problem.File, problem.FixSummary}
	}
	for {
		problems := deploy.NewBuild(p.trace).FindProblems() // an edit outdates the others
		i := slices.IndexFunc(problems, func(problem deploy.Problem) bool {
			return problem.FixedText != "" && (isFirstInstall || problem.Impact == deploy.Dropped) && !attempted[getID(problem)]
		})
		if i < 0 {
			return nil
		}
		attempted[getID(problems[i])] = true
		if p.writeConfigFile(problems[i].File, problems[i].FixedText) {
			p.addNote("%s %s.", p.Repo.DisplayPath(problems[i].File), problems[i].FixSummary)
		}
	}
}

func (p *planner) removeFromDeployments() error {
	var deletedFiles []string
	for _, change := range p.Changes {
		if change.Delete {
			deletedFiles = append(deletedFiles, change.Path)
		}
	}
	texts := deploy.Remove(p.Repo, p.App, deletedFiles)
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		p.writeConfigFile(file, texts[file])
	}
	return nil
}

// writeConfigFile plans an optional edit. It skips a symlink to a file outside the repository, which would fail the whole plan.
func (p *planner) writeConfigFile(file, text string) bool {
	if _, err := fspath.ResolveWithinRoot(p.Repo.Root, file); err != nil {
		return false
	}
	p.writeFile(file, text)
	p.refreshTrace()
	return true
}
