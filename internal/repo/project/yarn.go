package project

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/platform/process"
)

// isYarnBerry reports whether the project uses Yarn 2 or later.
func (m Manager) isYarnBerry() bool {
	for _, declaration := range m.repo.listManagerDeclarations(m.root) {
		if major, _, _ := strings.Cut(strings.TrimLeft(declaration.versionRange, "^~=v"), "."); declaration.name == "yarn" && major != "" && major[0] >= '1' && major[0] <= '9' {
			return major != "1"
		}
	}
	if isBerry, known := m.readYarnLockfileFormat(); known {
		return isBerry
	}
	return m.repo.IsFile(path.Join(m.root, ".yarnrc.yml"))
}

func (m Manager) readYarnLockfileFormat() (isBerry, known bool) {
	text := m.repo.ReadText(path.Join(m.root, "yarn.lock"))
	isBerry = strings.Contains(text, "__metadata:")
	return isBerry, isBerry || strings.Contains(text, "# yarn lockfile v1")
}

// CheckLockfileFormat returns an error if the Yarn on PATH would rewrite yarn.lock in
// the format of another major version, which it does without a warning.
func (m Manager) CheckLockfileFormat(ctx context.Context) error {
	if m.Name != "yarn" {
		return nil
	}
	isBerry, known := m.readYarnLockfileFormat()
	if !known {
		return nil
	}
	output, _ := process.NewCommand(ctx, m.dir, "yarn", "--version").Output() // if this fails, so does yarn add, with the cause
	version := strings.TrimSpace(string(output))
	if version == "" || strings.HasPrefix(version, "1.") != isBerry {
		return nil
	}
	writer := map[bool]string{true: "Yarn 2 or later", false: "Yarn 1"}[isBerry]
	return diagnostic.WithHint(fmt.Errorf("%s was written by %s, but yarn on PATH is %s and would rewrite it", m.repo.DisplayPath(path.Join(m.root, "yarn.lock")), writer, version),
		"put "+writer+" on PATH, or pass --skip-deps to edit package.json only")
}
