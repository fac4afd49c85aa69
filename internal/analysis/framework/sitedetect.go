package framework

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/repo/project"
)

// addSites returns apps and the sites in dirs, without those that only serve or belong to another app.
func addSites(repo *project.Repo, apps []*App, dirs []string) []*App {
	isTaken := map[string]bool{}
	for _, app := range apps {
		isTaken[app.Dir], isTaken[app.WebRoot] = true, true
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return isTaken[dir] })
	sites := make([]*App, len(dirs))
	parallel.ForEach(len(dirs), func(i int) { sites[i] = detectSiteIn(repo, dirs[i], false) })
	for _, site := range sites {
		if site != nil && !slices.ContainsFunc(apps, func(other *App) bool {
			return other.Site != nil && other.Site.StaticDir == site.Site.StaticDir || !site.HasSDK(repo) && supersedes(repo, other, site)
		}) {
			apps, isTaken[site.Dir] = append(apps, site), true
		}
	}
	// Many directories have an index.html that is not a site: a report, a demo or a build.
	hasOtherApps := len(apps) > 0
	for _, dir := range dirs {
		isLikelySite := !hasOtherApps || repo.IsFile(dir+"/"+loaderURL) || dir != repo.Dir && (repo.IsFile(dir+"/package.json") || hasAnyWord(repo.DisplayPath(dir), siteWords))
		if !isLikelySite || slices.ContainsFunc(repo.ListAncestorDirs(dir), func(ancestor string) bool { return isTaken[ancestor] }) {
			continue
		}
		enclosing := repo.FindEnclosingPackage(dir)
		if dir != repo.Dir && (hasAnyWord(repo.DisplayPath(dir), nonSiteWords) || enclosing != nil && enclosing.Workspaces == nil && (isLibrary(enclosing) || hasBundler(enclosing))) {
			continue
		}
		if site := detectSiteIn(repo, dir, true); site != nil && site.Framework == staticHTML {
			apps, isTaken[dir] = append(apps, site), true
		}
	}
	return apps
}

const (
	siteWords    = "www website site landing marketing blog homepage"
	nonSiteWords = "coverage htmlcov report reports javadoc apidocs templates views layouts themes vendor dist build target"
)

// supersedes reports whether site is part of other, or is the API of its front end.
func supersedes(repo *project.Repo, other, site *App) bool {
	if other.Framework.isSite {
		return fspath.Contains(other.Dir, site.Dir) && (other.Framework == site.Framework || !site.Framework.isBackend && !other.Framework.isBackend)
	}
	return site.Framework.isBackend && fspath.Contains(site.Dir, other.Dir) && other.hasRecipe() && getRank(repo, other) <= 2
}

// detectSiteIn returns the site in dir, or nil.
func detectSiteIn(repo *project.Repo, dir string, includesStaticHTML bool) *App {
	pkg, err := repo.ReadPackage(dir)
	if errors.Is(err, fs.ErrNotExist) {
		pkg = &project.Package{Dir: dir}
	} else if err != nil { // it may declare a bundler
		return nil
	}
	names := repo.ListNames(dir)
	for _, framework := range listSites() {
		if framework == staticHTML && (!includesStaticHTML || hasBundler(pkg)) {
			break
		}
		// A monorepo has thousands of packages, so only a selected directory is examined without a marker.
		if !includesStaticHTML && dir != repo.Dir && !slices.ContainsFunc(framework.markers, func(marker string) bool { return slices.Contains(names, marker) }) {
			continue
		}
		if apps := framework.find(&detector{Repo: repo, framework: framework, dir: dir, pkg: pkg}); len(apps) > 0 {
			return apps[0]
		}
	}
	return nil
}

// hasRecipe reports whether the recipe knows where to add the init module.
func (a *App) hasRecipe() bool {
	if a.Site != nil {
		return a.Site.UnsupportedReason == ""
	}
	return a.UnsupportedReason+a.InitStrategy.UnsupportedReason == ""
}

func hasBundler(pkg *project.Package) bool {
	return pkg.HasDependency("parcel-bundler", "snowpack", "brunch", "browserify") || slices.ContainsFunc(ListFrameworks(), func(framework *Framework) bool {
		return slices.ContainsFunc(framework.Programs, func(program Program) bool {
			return program.CheckSubcommand == "" && pkg.HasDependency(program.Name, program.Package)
		})
	})
}

// GetDefaultApp returns the first of apps if it is the only one, or the only bundled one. Otherwise it returns nil.
func GetDefaultApp(apps []*App) *App {
	if len(apps) == 1 || !apps[0].Framework.isSite && !slices.ContainsFunc(apps[1:], func(app *App) bool { return !app.Framework.isSite }) {
		return apps[0]
	}
	return nil
}

// GetManagerName returns the name of the app's package manager, or "none" if it has no package.json.
func (a *App) GetManagerName(repo *project.Repo, flag string) string {
	if a.Framework.isSite && !repo.IsFile(a.Package.GetManifestPath()) {
		return "none"
	}
	return repo.DetectManager(a.Package.Dir, flag).Name
}
