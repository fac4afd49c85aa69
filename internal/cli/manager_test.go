package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestPackageManagerRunsInThePackageDirectory(t *testing.T) {
	dir := fixture.LoadApp("pnpm-monorepo").With("pnpm-lock.yaml", "#\n").WriteTempDir(t)
	log := fixture.UseFakePrograms(t, fixture.AddsPackageScript, "npm", "pnpm")
	runCommand(t, filepath.Join(dir, "apps/web"), "--yes").expectStatus(0, "../../package.json", "  added 1 package")
	if commands := strings.ReplaceAll(fixture.Read("", log), dir, "."); !strings.HasPrefix(commands, "./apps/web: pnpm add ") || strings.Count(commands, "\n") != 1 {
		t.Errorf("ran %q, expected one pnpm add in apps/web", commands)
	}
}
