package framework

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
)

// Selector restricts which of a project's apps a command operates on.
type Selector struct {
	Root        string // relative to the repository's Dir; empty for every app
	Integration string
	// PreferInstalled keeps the apps that depend on the SDK or, if none does, the first app.
	PreferInstalled bool
}

// AmbiguousAppError reports that a Selector matches several apps. Each interface appends its own way to select one.
type AmbiguousAppError struct{ Roots []string }

func (e *AmbiguousAppError) Error() string {
	return "this project has several apps (" + strings.Join(e.Roots, ", ") + ")"
}

// Select returns the one app that matches selector. It returns an *AmbiguousAppError or an error of Find.
func Select(repo *project.Repo, selector Selector) (*App, error) {
	apps, err := Find(repo, selector)
	switch {
	case err != nil:
		return nil, err
	case GetDefaultApp(apps) == nil:
		return nil, &AmbiguousAppError{ListRoots(repo, apps)}
	}
	return apps[0], nil
}

// Find returns at least one app that matches selector, in rank order. If the directory contains no app, the error is an *UnsupportedError.
func Find(repo *project.Repo, selector Selector) ([]*App, error) {
	if selector.Integration != "" && !slices.Contains(ListIntegrations(), selector.Integration) {
		return nil, fmt.Errorf("unknown integration %q; the supported ones are %s", selector.Integration, strings.Join(ListIntegrations(), ", "))
	}
	found, err := findAppsAt(repo, selector.Root)
	if err != nil {
		return nil, err
	}
	apps := slices.DeleteFunc(slices.Clone(found), func(app *App) bool {
		return selector.Integration != "" && app.Integration != selector.Integration
	})
	if len(apps) == 0 {
		return nil, fmt.Errorf("none of the apps here (%s) is %s; see `wizard detect`, or omit --integration", strings.Join(ListRoots(repo, found), ", "), selector.Integration)
	}
	if selector.PreferInstalled {
		return filterAppsWithSDK(repo, apps), nil
	}
	return apps, nil
}

// Redetect detects the app again in repo, which can have an overlay.
func (a *App) Redetect(repo *project.Repo) (*App, error) {
	return Select(repo, Selector{Root: repo.DisplayPath(a.Dir)})
}

// UnsupportedError reports why a directory has no supported app, and the next step.
type UnsupportedError struct {
	File, Problem, Fix string
}

func (e *UnsupportedError) Error() string { return e.Problem + " " + e.Fix }

// findAppsAt returns the app at root, which is relative to the repository's Dir, or
// every app when root is empty. It returns at least one app, or an *UnsupportedError.
func findAppsAt(repo *project.Repo, root string) ([]*App, error) {
	dir := fspath.Join(repo.Dir, root)
	if !fspath.Contains(repo.Dir, dir) || !repo.IsDir(dir) && dir != repo.Dir {
		return nil, &UnsupportedError{Problem: fmt.Sprintf("%q is not a directory of this project.", root), Fix: "Run `wizard detect` to list the apps."}
	}
	var apps []*App
	if root == "" {
		apps = Detect(repo)
	}
	// An Angular project is declared by a file in an ancestor directory.
	for _, ancestor := range repo.ListAncestorDirs(dir) {
		if len(apps) == 0 {
			apps = slices.DeleteFunc(detectAppsIn(repo, ancestor), func(app *App) bool { return app.Dir != dir })
		}
	}
	if len(apps) > 0 {
		return apps, nil
	}
	if site := detectSiteIn(repo, dir, true); site != nil {
		return []*App{site}, nil
	}
	return nil, newUnsupportedError(repo, dir)
}

func newUnsupportedError(repo *project.Repo, dir string) *UnsupportedError {
	manifest := repo.DisplayPath(path.Join(dir, "package.json"))
	candidates, _ := listCandidateDirs(repo)
	for _, candidate := range candidates {
		if _, err := repo.ReadPackage(candidate); err != nil && !errors.Is(err, fs.ErrNotExist) && fspath.Contains(dir, candidate) {
			return &UnsupportedError{repo.DisplayPath(path.Join(candidate, "package.json")), err.Error() + ".", "Correct it and run the wizard again."}
		}
	}
	if _, err := repo.ReadPackage(dir); err != nil {
		return &UnsupportedError{manifest, "There is no " + manifest + " in " + dir + ", and no page or layout.", "Run the wizard in your web app's directory, or pass that directory as --install-dir."}
	}
	return &UnsupportedError{
		manifest, manifest + " describes no browser app: it looks like a backend, a library or a workspace root.",
		"Point the wizard at your front end. It supports " + strings.Join(ListTitles(), ", ") + ".",
	}
}

// filterAppsWithSDK keeps the apps that depend on their SDK, directly or through a workspace package. If none does, it keeps
// the first app, whose report then has that finding.
func filterAppsWithSDK(repo *project.Repo, apps []*App) []*App {
	declaring := slices.DeleteFunc(slices.Clone(apps), func(app *App) bool {
		return len(apps) > 1 && !app.HasSDK(repo)
	})
	if len(declaring) == 0 {
		return apps[:1]
	}
	return declaring
}

func dependsOn(repo *project.Repo, pkg *project.Package, name string, seen map[string]bool) bool {
	if pkg == nil || seen[pkg.Dir] {
		return false
	}
	seen[pkg.Dir] = true
	for _, group := range []map[string]string{pkg.Dependencies, pkg.DevDependencies} {
		for dependency := range group {
			if dependency == name {
				return true
			}
			if dir := repo.FindLocalPackageDir(pkg.Dir, dependency); dir != "" && dependsOn(repo, repo.FindEnclosingPackage(dir), name, seen) {
				return true
			}
		}
	}
	return false
}
