//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/analysis/auth"
	"github.com/example/hbwizard/internal/analysis/consent"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/testutil/tracefixture"
	"github.com/example/hbwizard/manifests"
)

// The test renders each adapter directly, so that it covers the heavy fixtures and both languages without their packages.
func TestAdaptersPassFormattersAndBiome(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for _, app := range slices.Concat(fixture.LoadLibraryApps("consent/*"), fixture.LoadLibraryApps("auth/*")) {
		created := createAdapter(t, app)
		code, err := created.Render("./humanbehavior", func(string) string { return "./lib/client" })
		fixture.RequireNoError(t, err)
		if created.Mount == adapter.AtStartup {
			code += "\n" + created.Export + "();\n"
		}
		fixture.WriteFiles(t, root, app.Name+".ts", manifests.SelectLanguage(code, true, false), app.Name+".js", manifests.SelectLanguage(code, false, false))
	}
	getTool := func(name string) string { return filepath.Join(modules, ".bin", name) }
	runProgram(t, root, getTool("biome"), "lint", "--error-on-warnings", ".")
	runProgram(t, root, getTool("biome"), "format", "--indent-style=space", "--javascript-formatter-quote-style=single", ".")
	for _, width := range []string{"80", "120"} {
		runProgram(t, root, getTool("prettier"), "--check", "--single-quote", "--print-width", width, ".")
	}
}

func createAdapter(t *testing.T, app fixture.Project) *adapter.Adapter {
	t.Helper()
	appTrace := tracefixture.AnalyzeApp(t, app)
	var err error
	var created *adapter.Adapter
	if detection := consent.Detect(appTrace); detection != nil {
		created, err = detection.CreateAdapter()
	} else {
		created, err = auth.Detect(appTrace).CreateAdapter()
	}
	fixture.RequireNoError(t, err)
	return created
}
