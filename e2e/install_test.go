//go:build e2e

package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestDemo(t *testing.T) {
	t.Parallel()
	output := runProgram(t, t.TempDir(), wizard.Path, "demo")
	if dir := regexp.MustCompile(`is in (\S+);`).FindStringSubmatch(output); dir != nil {
		defer os.RemoveAll(dir[1])
	}
	assertContains(t, output, "+import './humanbehavior';", "the SDK sent a recording with the project's key", "no private data was sent from 1 page, with a canary in each URL and in 2 fields")
}

func TestInstallBuildProveUndo(t *testing.T) {
	for _, name := range []string{"vite-react", "next-pages", "pnpm-monorepo", "yarn-vite"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := fixture.LoadApp(name)
			root, manager := app.WriteTempDir(t), cmp.Or(app.Header["manager"], "npm")
			runProgram(t, root, manager, "install")
			pristine := fixture.ExpectUnchanged(t, root)
			changed := requireSuccess(t, wizard, root, "--yes").Changed
			assertContains(t, strings.Join(changed, " "), "lock")
			requireSuccess(t, wizard, root, "undo", "--yes")
			pristine()

			requireSuccess(t, wizard, root, "--yes", "--prove", "--offline")
			runProgram(t, filepath.Join(root, app.Header["app"]), manager, "run", "build")
			requireSuccess(t, wizard, root, "check")
		})
	}
}
