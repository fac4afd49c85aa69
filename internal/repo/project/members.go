package project

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/example/hbwizard/internal/platform/fspath"
)

// GetMemberFlag returns the flag that makes an add or remove command at the workspace root apply to this package.
// It can be repeated for other members. It is "" if there is no such flag, as in Yarn.
func (m Manager) GetMemberFlag() string {
	pkg, _ := m.repo.ReadPackage(m.dir)
	relativeDir := fspath.Rel(m.root, m.dir)
	switch {
	case pkg == nil || m.root == m.dir || strings.ContainsAny(relativeDir, `*?[]{}()!\`) || strings.HasSuffix(relativeDir, "..."): // a filter is a pattern
	case m.Name == "pnpm" && m.hasPnpmWorkspace(m.root), m.Name == "bun" && m.isBunFilterSupported():
		return "--filter=./" + relativeDir
	case m.Name == "npm" && pkg.Name != "" && !m.hasPnpmWorkspace(m.root): // a path would also select the members below it
		return "--workspace=" + pkg.Name
	}
	return ""
}

// isBunFilterSupported reports whether the workspace declares Bun 1.5 or later. Bun 1.3 does not apply --filter to add and remove.
func (m Manager) isBunFilterSupported() bool {
	return slices.ContainsFunc(m.repo.listManagerDeclarations(m.root), func(declaration managerDeclaration) bool {
		version, err := semver.NewVersion(strings.TrimLeft(declaration.versionRange, "^~>=v"))
		return declaration.name == "bun" && err == nil && !version.LessThan(semver.New(1, 5, 0, "", ""))
	})
}
