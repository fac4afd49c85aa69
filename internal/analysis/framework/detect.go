package framework

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/repo/project"
)

// Detect lists the apps at and below repo.Dir, in rank order.
func Detect(repo *project.Repo) []*App {
	dirs, siteDirs := listCandidateDirs(repo)
	appsByDir := make([][]*App, len(dirs))
	parallel.ForEach(len(dirs), func(i int) { appsByDir[i] = detectAppsIn(repo, dirs[i]) })
	var apps []*App
	for _, detected := range appsByDir {
		for _, app := range detected {
			// A config in an ancestor directory can already declare this directory as its root or as a project.
			if !slices.ContainsFunc(apps, func(known *App) bool { return known.Dir == app.Dir || known.WebRoot == app.Dir }) {
				apps = append(apps, app)
			}
		}
	}
	// A custom build that contains detected apps is their workspace root.
	all := slices.Clone(apps)
	apps = slices.DeleteFunc(apps, func(app *App) bool {
		return app.Framework == otherBuild && slices.ContainsFunc(all, func(other *App) bool { return other != app && fspath.Contains(app.Dir, other.Dir) })
	})
	apps = addSites(repo, apps, siteDirs)
	slices.SortStableFunc(apps, func(a, b *App) int { return cmp.Compare(getRank(repo, a), getRank(repo, b)) })
	return apps
}

// listCandidateDirs returns, sorted, the directories that may be a bundled app and those that may be a site.
func listCandidateDirs(repo *project.Repo) (dirs, siteDirs []string) {
	markers, siteMarkers, programs := []string{"package.json"}, []string{}, []string{}
	for _, framework := range ListFrameworks() {
		if framework.isSite {
			siteMarkers = append(siteMarkers, framework.markers...)
		} else if markers = append(markers, framework.markers...); framework.rootProgram != "" {
			programs = append(programs, framework.rootProgram)
		}
	}
	repo.WalkDirs(repo.Dir, func(dir string, entries map[string]fs.FileMode) bool {
		if dir != repo.Dir && slices.Contains([]string{"test", "tests", "__tests__", "fixtures", "__fixtures__", "testdata", "e2e"}, path.Base(dir)) {
			return false
		}
		exists := func(marker string) bool { _, exists := entries[marker]; return exists }
		if slices.ContainsFunc(markers, exists) {
			dirs = append(dirs, dir)
		}
		if dir == repo.Dir || slices.ContainsFunc(siteMarkers, exists) {
			siteDirs = append(siteDirs, dir)
		}
		return true
	})
	argumentDirs := make([][]string, len(dirs))
	parallel.ForEach(len(dirs), func(i int) {
		if pkg, _ := repo.ReadPackage(dirs[i]); pkg != nil {
			for _, program := range programs {
				argumentDirs[i] = append(argumentDirs[i], listArgumentDirs(repo, pkg, program)...)
			}
		}
	})
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(append(argumentDirs, dirs)...)))), slices.Sorted(slices.Values(siteDirs))
}

// listArgumentDirs returns the subdirectories that the scripts of pkg pass to program as its root, as in `next dev client`.
func listArgumentDirs(repo *project.Repo, pkg *project.Package, program string) []string {
	if !pkg.HasDependency(program) {
		return nil
	}
	var dirs []string
	for _, words := range listAllCommands(pkg).findArguments(program) {
		if len(words) > 0 && slices.Contains([]string{"dev", "serve", "build", "generate"}, words[0]) {
			words = words[1:]
		} else if len(words) > 0 && slices.Contains([]string{"lint", "preview", "start", "export"}, words[0]) { // these take other directories
			continue
		}
		for i, word := range words {
			isFlagValue := i > 0 && slices.Contains([]string{"--outDir", "--dir", "-o", "-d", "--base", "--mode", "-m", "--ssr"}, words[i-1])
			if dir := path.Join(pkg.Dir, word); word != "dist" && !isFlagValue && dir != pkg.Dir && fspath.Contains(pkg.Dir, dir) && repo.IsDir(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

func detectAppsIn(repo *project.Repo, dir string) []*App {
	pkg := repo.FindEnclosingPackage(dir)
	if pkg == nil {
		return nil
	}
	d := &detector{}
	for _, framework := range ListFrameworks() {
		if framework.isSite {
			break
		}
		*d = detector{Repo: repo, framework: framework, dir: dir, pkg: pkg, viteConfig: d.viteConfig}
		if apps := framework.find(d); len(apps) > 0 {
			for _, app := range apps {
				d.addEnvFiles(app)
			}
			// The layouts of a backend or a generator can load the SDK where the bundler cannot.
			if !apps[0].hasRecipe() && !apps[0].HasSDK(repo) {
				if site := detectSiteIn(repo, dir, false); site != nil && site.hasRecipe() {
					return []*App{site}
				}
			}
			return apps
		}
	}
	return nil
}

const exampleRank = 6

// getRank returns a sort key: the product precedes its mobile app, marketing site, docs and examples.
func getRank(repo *project.Repo, app *App) int {
	name := repo.DisplayPath(app.Dir)
	switch {
	case hasAnyWord(name, "example examples playground playgrounds demo demos sandbox template templates storybook benchmark benchmarks"):
		return exampleRank
	case app.isDocsSite || hasAnyWord(name, "docs doc documentation handbook"):
		return 5
	case hasAnyWord(name, siteWords):
		return 4
	case app.UnsupportedReason != "" || app.Framework == expo || hasAnyWord(name, "admin desktop electron extension"):
		return 3
	case app.Dir == repo.Dir || slices.Contains([]string{"app", "dashboard"}, path.Base(app.Dir)):
		return 0
	case slices.Contains([]string{"web", "frontend", "client", "webapp"}, path.Base(app.Dir)):
		return 1
	}
	return 2
}

// ListTitles lists the titles of the frameworks that have a recipe.
func ListTitles() []string {
	var titles []string
	for _, framework := range ListFrameworks() {
		if framework.Placement != "" {
			titles = append(titles, framework.Title)
		}
	}
	return titles
}

// ListIntegrations lists every integration name, sorted.
func ListIntegrations() []string {
	var names []string
	for _, framework := range ListFrameworks() {
		names = append(names, framework.Integrations...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Summary is an app as `wizard detect` and the MCP tools report it.
type Summary struct {
	Root           string `json:"root"`
	Integration    string `json:"integration"`
	Variant        string `json:"variant"`
	PackageManager string `json:"packageManager"`
	Supported      bool   `json:"supported"`
	Reason         string `json:"reason,omitempty"`
}

// Summarize returns the Summary of each app.
func Summarize(repo *project.Repo, apps []*App) []Summary {
	summaries := make([]Summary, len(apps))
	for i, app := range apps {
		manager := app.GetManagerName(repo, "")
		summaries[i] = Summary{repo.DisplayPath(app.Dir), app.Integration, app.Variant, manager, app.UnsupportedReason == "", app.UnsupportedReason}
	}
	return summaries
}

// ListRoots returns the display path of each app.
func ListRoots(repo *project.Repo, apps []*App) []string {
	roots := make([]string, len(apps))
	for i, app := range apps {
		roots[i] = repo.DisplayPath(app.Dir)
	}
	return roots
}
