package recipe

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/internal/syntax/source"
)

// Variable is an env variable that an agent asks to write.
type Variable struct {
	Name, Value string
	Secret      bool
	Replace     bool // overwrite a different existing value
}

// ResolveEnvPath resolves the name of an env file. It rejects any other file, and any path outside the project.
func ResolveEnvPath(repo *project.Repo, name string) (string, error) {
	given := fspath.Join(repo.Dir, name)
	file, err := fspath.EvalSymlinks(given)
	switch {
	case err != nil:
		return "", err
	case !fspath.Contains(repo.Dir, file) || strings.Contains(file[len(repo.Dir):], "/node_modules/") || strings.Contains(file[len(repo.Dir):], "/.git/"):
		return "", fmt.Errorf("%s is outside the project; give a path inside it, such as .env.local", name)
	case slices.ContainsFunc([]string{given, file}, func(file string) bool { return !strings.HasPrefix(path.Base(file)+".", ".env.") || source.IsCode(file) }):
		return "", fmt.Errorf("%s is not an env file; its name must be .env or start with .env.", name) //nolint:staticcheck,revive // the dot is part of the name
	case !repo.IsDir(path.Dir(file)) && path.Dir(file) != repo.Dir:
		return "", fmt.Errorf("the directory of %s does not exist", name)
	}
	return file, nil
}

// PlanVariables plans writing values into one env file. A secret goes only into a
// file that git ignores. It also returns the names whose different value it kept.
func PlanVariables(ctx context.Context, repo *project.Repo, name string, variables []Variable) (changes []changeset.Change, kept []string, err error) {
	file, err := ResolveEnvPath(repo, name)
	if err != nil {
		return nil, nil, err
	}
	p := &planner{Plan: Plan{Repo: repo}, disk: repo}
	status := git.GetPathStatuses(ctx, repo.Tree, file)[file]
	dialects := framework.ListDialects(repo, fspath.Join(repo.Dir, name))
	for _, variable := range variables {
		current, _ := envfile.Lookup(p.Repo.ReadText(file), variable.Name)
		switch {
		case variable.Secret && (status.Tracked || isTemplate(file)):
			return nil, nil, fmt.Errorf("%s is committed, so no secret may go into it; use a file that git ignores, such as .env.local", name)
		case envfile.HasValue(p.Repo.ReadText(file), variable.Name, variable.Value, dialects...):
			continue
		case current.Value != "" && !variable.Replace:
			kept = append(kept, variable.Name)
			continue
		}
		if err := p.setVariable(file, variable.Name, variable.Value, dialects...); err != nil {
			return nil, nil, err
		}
		if variable.Secret && !status.Ignored {
			status.Ignored = true
			p.addIgnoreRule(file, "")
		}
	}
	return p.Changes, kept, nil
}
