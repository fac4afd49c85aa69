package recipe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/internal/syntax/source"
)

// resolveSymlinks returns "" for a path outside the repository.
func (p *planner) resolveSymlinks(file string) string {
	resolved, _ := fspath.ResolveWithinRoot(p.Repo.Root, file)
	return resolved
}

func (p *planner) getEnvFileStatuses() map[string]git.PathStatus {
	env := &p.App.Env
	files := append([]string{env.GetExampleFile()}, env.NodeOnlyFiles...)
	for _, mode := range env.ListModes() {
		files = append(files, env.ListLoadedFiles(mode)...)
	}
	for i, file := range files {
		files[i] = p.resolveSymlinks(file)
	}
	return git.GetPathStatuses(p.ctx, p.disk.Tree, slices.DeleteFunc(files, func(file string) bool { return file == "" })...)
}

// chooseEnvFile returns an untracked file whose value would take precedence in mode. Of excludedFiles, it uses only the one with the definition.
func (p *planner) chooseEnvFile(mode string, variable framework.Variable, definition framework.Definition, statuses map[string]git.PathStatus, excludedFiles []string) string {
	env := &p.App.Env
	loaded := env.ListSourceFiles(mode, variable)
	if i := slices.Index(loaded, definition.File); i >= 0 {
		loaded = loaded[:i+1]
	}
	candidates := slices.DeleteFunc(loaded, func(file string) bool {
		return p.resolveSymlinks(file) == "" || statuses[p.resolveSymlinks(file)].Tracked || path.Base(file) == env.ExcludedFile ||
			file != definition.File && slices.Contains(excludedFiles, file)
	})
	preference := func(file string) int {
		switch {
		case file == definition.File && statuses[p.resolveSymlinks(file)].Ignored:
			return 0
		case p.IsCheckoutSetup && !statuses[p.resolveSymlinks(file)].Ignored: // it would require an edit to .gitignore
			return 4
		case slices.Contains(env.ExplicitFiles, file):
			return 3
		case path.Base(file) == ".env.local":
			return 1
		}
		return 2
	}
	if len(candidates) == 0 {
		return ""
	}
	chosen := slices.MinFunc(candidates, func(a, b string) int { return cmp.Compare(preference(a), preference(b)) })
	p.envSymlinks[p.resolveSymlinks(chosen)] = chosen
	return p.resolveSymlinks(chosen)
}

// setVariable assigns value so that each of dialects reads it back.
func (p *planner) setVariable(file, name, value string, dialects ...envfile.Dialect) error {
	before, err := p.Repo.ReadFile(file)
	if err != nil && p.Repo.IsFile(file) {
		return err
	}
	var text string
	if isTemplate(file) {
		text, err = envfile.EditInEncoding(before, func(text string) (string, error) { return envfile.Set(text, name, value, dialects...) })
	} else {
		text, err = envfile.Set(before, name, value, dialects...)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.Repo.DisplayPath(file), err)
	}
	change := p.writeFile(file, text)
	change.Names, change.Private = append(change.Names, name), change.Private || value != ""
	if symlink := p.envSymlinks[file]; symlink != "" {
		p.setOverlayFile(symlink, text)
	}
	return nil
}

// addIgnoreRule adds a rule in the file's own directory, where no other .gitignore can override it.
func (p *planner) addIgnoreRule(file, prefix string) {
	rules := path.Join(path.Dir(file), ".gitignore")
	name := strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`, " ", `\ `, "\n", "?", "\r", "?").Replace(path.Base(file))
	// Git cannot see the rules that the plan of another app adds.
	text := p.Repo.ReadText(rules)
	if planned := strings.TrimPrefix(text, p.Repo.Reopen().ReadText(rules)); !slices.Contains(strings.Fields(planned), prefix+name) {
		p.writeFile(rules, source.AppendLines(text, prefix+name))
	}
}

// addNamesToExample lists the variables in the example file, without values, for teammates and CI.
func (p *planner) addNamesToExample(status git.PathStatus) error {
	example := p.resolveSymlinks(p.App.Env.GetExampleFile())
	if example == "" {
		return nil
	}
	for _, name := range p.Names {
		if _, listed := envfile.Lookup(p.Repo.ReadText(example), name); !listed {
			if err := p.setVariable(example, name, ""); err != nil {
				return err
			}
		}
	}
	// An ignored example file with values may contain secrets, so it stays ignored.
	if status.Ignored && !status.Tracked && !hasValues(p.disk.ReadText(example)) {
		p.addIgnoreRule(example, "!")
	}
	return nil
}

// isTemplate reports whether file lists variables for users to copy, so that no loader reads it.
func isTemplate(file string) bool {
	return slices.Contains([]string{".example", ".sample", ".template", ".dist", ".defaults"}, path.Ext(file))
}

func hasValues(text string) bool {
	return slices.ContainsFunc(envfile.Parse(text), func(entry envfile.Entry) bool { return entry.Value != "" })
}
