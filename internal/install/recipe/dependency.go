package recipe

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/syntax/jsonedit"
)

// dependencyFeature is the SDK's package, and those it requires, in package.json.
var dependencyFeature = feature{add: (*planner).addDependencies, remove: (*planner).removeDependencies, isEssential: true, isRemovedLate: true}

func (p *planner) addDependencies() error {
	if p.App.Site != nil {
		p.addSDKCopy()
		return nil
	}
	p.SkipDeps = p.SkipDeps || p.NoScripts && !p.App.RunsInBrowser() // the platform's installer runs the app's config
	sdk, manifest := p.App.GetSDK(), p.App.Package.GetManifestPath()
	declared := func(use trace.Import) bool {
		return p.Repo.FindDeclaringPackage(path.Dir(use.File.Path), sdk.Name()) != nil
	}
	var names, specs []string
	for i, pkg := range p.App.ListPackages() {
		isDeclared := p.App.Package.HasDependency(pkg.Name) || i == 0 && slices.ContainsFunc(p.trace.Imports, declared)
		if isDeclared && (i > 0 || !p.requiresPin()) {
			continue
		}
		versions := cmp.Or(p.readPlatformVersions()[pkg.Name], pkg.Range)
		text, err := p.setDependency(pkg.Name, versions)
		if err != nil {
			return p.newUnsupportedError(p.Repo.DisplayPath(manifest) + " cannot be edited: " + err.Error())
		}
		if p.SkipDeps {
			p.writeFile(manifest, text)
		} else {
			p.setOverlayFile(manifest, text)
		}
		names, specs = append(names, pkg.Name), append(specs, pkg.Name+"@"+versions)
	}
	switch {
	case len(specs) == 0 || p.SkipDeps:
	case !p.App.RunsInBrowser():
		installer := p.App.Framework.Platform.Installer
		if p.Repo.FindInstalledPackage(p.App.Dir, installer) == nil {
			p.Commands = [][]string{append([]string{p.Manager.Name, "install"}, p.Manager.ListInstallFlags()...)}
		}
		if flags := p.Manager.ListInstallFlags(); flags != nil {
			names = slices.Concat(names, []string{"--"}, flags) // the installer passes these to the package manager
		}
		p.Commands = append(p.Commands, append(p.Manager.BuildExecCommand(installer, "install", "--"+p.Manager.Name), names...))
	case p.NoScripts:
		p.Commands = append(p.Commands, append(p.Manager.BuildAddCommand(specs...), p.Manager.GetNoScriptsFlag()))
	default:
		p.Commands = append(p.Commands, p.Manager.BuildAddCommand(specs...))
	}
	return nil
}

// requiresPin reports whether the plan generates the scrubber, and the app declares another version range than the one it supports.
func (p *planner) requiresPin() bool {
	pinned := p.App.GetSDK().Packages[0]
	declared := cmp.Or(p.App.Package.Dependencies[pinned.Name], pinned.Range)
	isProtocol := strings.Contains(declared, ":") // such as catalog: or file:
	return p.App.RunsInBrowser() && (!p.hasInitCall() || p.modulePath != "" && p.isUpgrade()) && declared != pinned.Range && !isProtocol
}

// setDependency returns package.json with name added, or with its version range replaced.
func (p *planner) setDependency(name, versions string) (string, error) {
	text := p.Repo.ReadText(p.App.Package.GetManifestPath())
	if declared, ok := p.App.Package.Dependencies[name]; ok {
		entry := regexp.MustCompile(`("` + regexp.QuoteMeta(name) + `"\s*:\s*")` + regexp.QuoteMeta(declared) + `"`)
		return entry.ReplaceAllString(text, "${1}"+versions+`"`), nil
	}
	return jsonedit.AddEntry(text, "dependencies", "devDependencies", name, versions)
}

// readPlatformVersions returns the version ranges that the installed release of the platform requires of native modules.
func (p *planner) readPlatformVersions() map[string]string {
	platform := p.App.Framework.Platform
	if platform == nil {
		return nil
	}
	var versions map[string]string
	if installer := p.Repo.FindInstalledPackage(p.App.Dir, platform.Installer); installer != nil {
		_ = p.Repo.DecodeJSON(path.Join(installer.Dir, platform.VersionsFile), &versions) // without it, the default range applies
	}
	return versions
}

func (p *planner) findPackageReferences(name string) []reference {
	return findReferences(p.Repo, p.App, func(ref reference) bool { return ref.target == "" && ref.getPackageName() == name })
}

// removeDependencies removes the SDK and the packages that were added for it, unless the project still requires them.
func (p *planner) removeDependencies() error {
	pkg, sdkName := p.App.Package, p.App.GetSDK().Name()
	if !pkg.HasDependency(sdkName) {
		return nil
	}
	if references := p.findPackageReferences(sdkName); len(references) > 0 {
		p.addRetentionNote("%s stays in %s, because %s refers to it.", sdkName, p.Repo.DisplayPath(pkg.GetManifestPath()), p.Repo.DisplayPath(references[0].file))
		return nil
	}
	names := []string{sdkName}
	for _, companion := range p.App.ListPackages()[1:] {
		if _, ok := pkg.Dependencies[companion.Name]; ok && len(p.findPackageReferences(companion.Name)) == 0 && !p.isPeerOfOtherDependency(companion.Name) {
			names = append(names, companion.Name)
		}
	}
	text := p.Repo.ReadText(pkg.GetManifestPath())
	for _, name := range names {
		for _, section := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
			var err error
			if text, err = jsonedit.DeleteEntry(text, section, name); err != nil {
				return fmt.Errorf("editing %s: %w", p.Repo.DisplayPath(pkg.GetManifestPath()), err)
			}
		}
	}
	if !p.SkipDeps && (p.Manager.HasLockfile() || p.Repo.FindInstalledPackage(p.App.Dir, sdkName) != nil) {
		p.Commands = [][]string{p.Manager.Remove(names...)}
		p.setOverlayFile(pkg.GetManifestPath(), text)
	} else {
		p.writeFile(pkg.GetManifestPath(), text)
	}
	return nil
}

// isPeerOfOtherDependency reports whether an installed package, other than the SDK, requires the app to declare name.
func (p *planner) isPeerOfOtherDependency(name string) bool {
	for dependency := range p.App.Package.Dependencies {
		if installed := p.Repo.FindInstalledPackage(p.App.Dir, dependency); installed != nil && dependency != p.App.GetSDK().Name() && installed.PeerDependencies[name] != "" {
			return true
		}
	}
	return false
}
