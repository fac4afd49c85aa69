package install

import (
	"fmt"
	"path"
	"strings"

	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/skills"
)

// AddSkill writes a skill into the project, and returns its path. It only creates
// a file, so it is not journaled: the next undo is still the install's.
func AddSkill(repo *project.Repo, id string) (string, error) {
	changes, err := PlanSkill(repo.Tree, id)
	for _, change := range changes {
		var file string
		if file, err = fspath.ResolveWithinRoot(repo.Root, change.Path); err == nil {
			err = atomicfile.Write(file, []byte(change.After), 0o666)
		}
	}
	return repo.DisplayPath(getSkillPath(repo.Tree, id)), err
}

// getSkillPath returns where a project keeps a skill: under .agents if it uses only that, else under .claude.
func getSkillPath(files *vfs.Tree, id string) string {
	home := ".claude"
	if files.IsDir(path.Join(files.Dir, ".agents")) && !files.IsDir(path.Join(files.Dir, home)) {
		home = ".agents"
	}
	return path.Join(files.Dir, home, "skills", id, "SKILL.md")
}

// PlanSkill returns the change that installs a skill, or none if it is there.
func PlanSkill(files *vfs.Tree, id string) ([]changeset.Change, error) {
	var ids []string
	for _, skill := range skills.List() {
		switch file := getSkillPath(files, id); {
		case skill.ID != id:
			ids = append(ids, skill.ID)
		case !files.IsFile(file):
			return []changeset.Change{{Path: file, After: skill.Text, New: true}}, nil
		case files.ReadText(file) != skill.Text:
			return nil, fmt.Errorf("%s exists and differs, so it was not changed; delete it to get this version", files.DisplayPath(file))
		default:
			return nil, nil
		}
	}
	return nil, fmt.Errorf("unknown skill %q; the skills are %s", id, strings.Join(ids, ", "))
}
