package recipe

import (
	"path"
	"slices"

	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/syntax/source"
)

// gitignoreFeature keeps generated source files out of git's ignore rules. Otherwise a fresh clone would not build.
var gitignoreFeature = feature{add: (*planner).unignoreGeneratedFiles}

func (p *planner) unignoreGeneratedFiles() error {
	var files, probes []string
	for _, change := range p.Changes {
		if change.New && source.IsCode(change.Path) {
			files, probes = append(files, change.Path), append(probes, getProbePath(path.Dir(change.Path)))
		}
	}
	if len(files) == 0 {
		return nil
	}
	appProbe := getProbePath(p.App.Dir)
	statuses := git.GetPathStatuses(p.ctx, p.disk.Tree, slices.Concat(files, probes, []string{appProbe})...)
	for i, file := range files {
		name := p.Repo.DisplayPath(file)
		switch {
		case !statuses[file].Ignored || statuses[file].Tracked:
		case !statuses[probes[i]].Ignored:
			p.addIgnoreRule(file, "!")
			p.addNote("Git would ignore %s, so %s gains an exception for it.", name, p.Repo.DisplayPath(path.Join(path.Dir(file), ".gitignore")))
		case statuses[appProbe].Ignored && !p.isAppTracked(): // the whole app is outside version control
		default: // a negated pattern has no effect below an ignored directory
			return p.newUnsupportedError("git ignores the directory of " + name + ", so a fresh clone would lack that file; exclude it from the ignore rule")
		}
	}
	return nil
}

// getProbePath returns a path that git ignores only if it ignores all of dir.
func getProbePath(dir string) string { return path.Join(dir, "0-0.0-0") }

func (p *planner) isAppTracked() bool {
	manifest := p.App.Package.GetManifestPath()
	return git.GetPathStatuses(p.ctx, p.disk.Tree, manifest)[manifest].Tracked
}
