package project

import (
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/diagnostic"
)

// lockfiles are in order of preference: a second lockfile is usually an accidental package-lock.json.
var lockfiles = []struct{ name, manager string }{
	{"pnpm-lock.yaml", "pnpm"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}, {"yarn.lock", "yarn"},
	{"package-lock.json", "npm"}, {"npm-shrinkwrap.json", "npm"},
}

// IsLockfile reports whether a file is a package manager's lockfile.
func IsLockfile(file string) bool {
	return slices.ContainsFunc(lockfiles, func(lockfile struct{ name, manager string }) bool { return lockfile.name == path.Base(file) })
}

// Manager is the package manager of one package.
type Manager struct {
	Name   string
	Reason string // why it was selected
	repo   *Repo
	dir    string // of the package
	root   string // of its workspace
}

// DetectManager selects by the flag, then the packageManager or devEngines field, then
// the nearest lockfile whose tool is installed.
func (r *Repo) DetectManager(dir, flag string) Manager {
	manager := Manager{Name: flag, Reason: "set by --package-manager", repo: r, dir: dir, root: r.FindWorkspaceRoot(dir)}
	if flag != "" {
		return manager
	}
	// A workspace is installed as a whole, so a field at its root takes precedence over a member's lockfile.
	groups := [][]string{{dir, manager.root}}
	for _, ancestor := range r.ListAncestorDirs(manager.root)[1:] {
		groups = append(groups, []string{ancestor})
	}
	for _, dirs := range groups {
		for _, detect := range []func(string) (string, string){r.detectDeclaredManager, r.detectLockfileManager, r.detectImpliedManager} {
			for _, candidate := range dirs {
				if manager.Name, manager.Reason = detect(candidate); manager.Name != "" {
					return manager
				}
			}
		}
	}
	manager.Name, manager.Reason = "npm", "there is no lockfile"
	return manager
}

// managerDeclaration is a package manager that package.json allows.
type managerDeclaration struct{ name, versionRange, field string }

func (r *Repo) listManagerDeclarations(dir string) []managerDeclaration {
	pkg, _ := r.ReadPackage(dir)
	if pkg == nil {
		return nil
	}
	name, version, _ := strings.Cut(pkg.PackageManager, "@")
	declarations := []managerDeclaration{{name, version, "packageManager"}}
	engines, isList := pkg.DevEngines["packageManager"].([]any)
	if !isList {
		engines = []any{pkg.DevEngines["packageManager"]}
	}
	for _, engine := range engines {
		fields, _ := engine.(map[string]any)
		name, _ := fields["name"].(string)
		versionRange, _ := fields["version"].(string)
		declarations = append(declarations, managerDeclaration{name, versionRange, "devEngines.packageManager"})
	}
	return slices.DeleteFunc(declarations, func(d managerDeclaration) bool { return !slices.Contains(config.PackageManagers, d.name) })
}

func (r *Repo) detectDeclaredManager(dir string) (name, reason string) {
	declarations := r.listManagerDeclarations(dir)
	if len(declarations) == 0 {
		return "", ""
	}
	selected := declarations[0]
	if len(declarations) > 1 && selected.field != "packageManager" { // devEngines lists alternatives
		lockfileManager, _ := r.detectLockfileManager(dir)
		selected = declarations[max(0, slices.IndexFunc(declarations, func(d managerDeclaration) bool { return d.name == lockfileManager }))]
	}
	return selected.name, "set by " + selected.field + " in " + r.DisplayPath(path.Join(dir, "package.json"))
}

func (r *Repo) detectLockfileManager(dir string) (name, reason string) {
	for _, lockfile := range lockfiles {
		file := path.Join(dir, lockfile.name)
		if !r.IsFile(file) {
			continue
		}
		_, err := exec.LookPath(lockfile.manager)
		switch {
		case err == nil && name != "":
			return lockfile.manager, "found " + r.DisplayPath(file) + ", and " + name + " is not installed"
		case err == nil:
			return lockfile.manager, "found " + r.DisplayPath(file)
		case name == "":
			name, reason = lockfile.manager, "found "+r.DisplayPath(file)
		}
	}
	return name, reason
}

func (r *Repo) detectImpliedManager(dir string) (name, reason string) {
	if file := path.Join(dir, pnpmWorkspace); r.IsFile(file) {
		return "pnpm", "found " + r.DisplayPath(file)
	}
	if pkg, _ := r.ReadPackage(dir); pkg != nil {
		for _, name := range config.PackageManagers {
			if strings.Contains(pkg.Scripts["preinstall"], "only-allow "+name) {
				return name, "the preinstall script allows only " + name
			}
		}
	}
	return "", ""
}

// CheckAvailable returns an error with a hint if the manager is not on PATH.
func (m Manager) CheckAvailable() error {
	if _, err := exec.LookPath(m.Name); err != nil {
		return diagnostic.WithHint(fmt.Errorf("this project uses %s (%s), but %s is not on PATH", m.Name, m.Reason, m.Name),
			"install it, or pass --skip-deps to edit package.json only")
	}
	return nil
}

// BuildAddCommand returns the command, to run in the package's directory, that adds dependencies to it.
func (m Manager) BuildAddCommand(specs ...string) []string {
	if m.Name == "npm" { // the others save a version as it is specified
		specs = append([]string{"--save-exact"}, specs...)
	}
	return m.buildCommand("add", "install", specs)
}

// Remove returns the command, to run in the package's directory, that removes dependencies from it.
func (m Manager) Remove(names ...string) []string {
	return m.buildCommand("remove", "uninstall", names)
}

// HasLockfile reports whether the package or its workspace has a lockfile.
func (m Manager) HasLockfile() bool {
	return slices.ContainsFunc(m.ListModifiedFiles(), func(file string) bool { return IsLockfile(file) && m.repo.IsFile(file) })
}

func (m Manager) buildCommand(subcommand, npmSubcommand string, specs []string) []string {
	argv := []string{m.Name, subcommand}
	switch ancestors := m.repo.ListAncestorDirs(m.dir)[1:]; {
	case m.Name == "npm":
		argv = []string{"npm", npmSubcommand, "--save", "--no-audit", "--no-fund"}
	case m.Name == "pnpm" && m.repo.IsFile(path.Join(m.dir, pnpmWorkspace)):
		argv = append(argv, "--workspace-root")
	case m.Name == "pnpm" && m.root == m.dir && slices.ContainsFunc(ancestors, m.hasPnpmWorkspace):
		argv = append(argv, "--ignore-workspace")
	case m.Name == "yarn" && !m.isYarnBerry() && len(m.repo.readWorkspace(m.dir).Packages) > 0:
		argv = append(argv, "--ignore-workspace-root-check")
	}
	return slices.Concat(argv, m.ListInstallFlags(), specs)
}

// ListInstallFlags returns the flags of every command that installs packages.
func (m Manager) ListInstallFlags() []string {
	if m.Name == "pnpm" {
		// Since version 11, pnpm exits with status 1 if any dependency has an unapproved
		// build script. With this flag it prints a warning, and still does not run the script.
		return []string{"--config.strict-dep-builds=false"}
	}
	return nil
}

// GetNoScriptsFlag returns the flag that disables install scripts.
func (m Manager) GetNoScriptsFlag() string {
	if m.Name == "yarn" && m.isYarnBerry() {
		return "--mode=skip-build"
	}
	return "--ignore-scripts"
}

// BuildExecCommand returns the command that runs an installed program, and never downloads one.
func (m Manager) BuildExecCommand(argv ...string) []string {
	prefix := map[string][]string{"npm": {"exec", "--no", "--"}, "pnpm": {"exec"}, "yarn": {"run"}, "bun": {"run"}}
	return slices.Concat([]string{m.Name}, prefix[m.Name], argv)
}

func (m Manager) hasPnpmWorkspace(dir string) bool {
	return m.repo.IsFile(path.Join(dir, pnpmWorkspace))
}

// ListModifiedFiles lists the files outside node_modules that adding a dependency may write.
func (m Manager) ListModifiedFiles() []string {
	names := []string{"package.json", pnpmWorkspace, ".yarnrc.yml", ".pnp.cjs", ".pnp.loader.mjs", ".pnp.data.json", "app.json"}
	for _, lockfile := range lockfiles {
		names = append(names, lockfile.name)
	}
	var files []string
	for _, dir := range slices.Compact([]string{m.dir, m.root}) {
		for _, name := range names {
			files = append(files, path.Join(dir, name))
		}
	}
	return files
}
