package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/internal/syntax/source"
)

// removeVariables deletes the SDK's variables from the app's env files, unless other code reads them.
// It keeps the ignore rules, because other checkouts still have those files.
func (p *planner) removeVariables() error {
	env, sdk := &p.App.Env, p.App.GetSDK()
	if p.Repo.IsSharedWithDependent(env.GetExampleFile(), p.App.Dir, sdk.Name()) {
		p.addRetentionNote("The env files in %s stay as they are, because another app with the SDK may load them.", p.Repo.DisplayPath(env.Dir))
		return nil
	}
	var readNames []string // the variables that the removed init calls read
	for _, call := range trace.AnalyzeApp(p.disk, p.App).InitCalls {
		for _, read := range slices.Concat(call.APIKey.Reads, call.IngestionURL.Reads) {
			if !sdk.Shared || strings.Contains(read.Name, "BEHAVIOR") {
				readNames = append(readNames, read.Name)
			}
		}
	}
	codeFiles := source.FilterCode(listProjectFiles(p.Repo, p.App))
	isRemovable := func(name string) bool {
		if !slices.Contains(readNames, name) && !framework.IsAPIKeyVariable(name) && !strings.HasSuffix(name, sdk.URLVariable) {
			return false
		}
		files := p.Repo.FilterFiles(codeFiles, name)
		i := slices.IndexFunc(files, func(file string) bool { return len(findInCode(p.Repo.ReadText(file), name)) > 0 })
		if i >= 0 {
			p.addRetentionNote("%s stays, because %s reads it.", name, p.Repo.DisplayPath(files[i]))
		} else if !slices.Contains(p.Names, name) {
			p.Names = append(p.Names, name)
		}
		return i < 0
	}
	files := slices.Concat(env.ExplicitFiles, env.NodeOnlyFiles)
	for _, name := range p.Repo.ListNames(env.Dir) {
		if strings.HasPrefix(name+".", ".env.") && !source.IsCode(name) {
			files = append(files, path.Join(env.Dir, name))
		}
	}
	for _, mode := range env.ListModes() {
		files = append(files, env.ListLoadedFiles(mode)...)
	}
	for _, file := range files {
		p.deleteVariables(file, files, isRemovable)
	}
	return nil
}

// deleteVariables deletes the file too if nothing else is in it, unless a symlink among envFiles or a script refers to it.
func (p *planner) deleteVariables(name string, envFiles []string, isRemovable func(name string) bool) {
	file := p.resolveSymlinks(name)
	text := p.Repo.ReadText(file)
	var removedNames []string
	for _, entry := range envfile.Parse(text) {
		if !slices.Contains(removedNames, entry.Name) && isRemovable(entry.Name) {
			text, removedNames = envfile.Delete(text, entry.Name), append(removedNames, entry.Name)
		}
	}
	if len(removedNames) == 0 {
		return
	}
	p.writeFile(file, text).RemovedNames = removedNames
	isSymlinkTarget := slices.ContainsFunc(envFiles, func(other string) bool { return other != file && p.resolveSymlinks(other) == file })
	if text == "" && !isSymlinkTarget && !slices.Contains(p.App.Env.ExplicitFiles, file) {
		p.deleteGeneratedFile(file)
	}
}
