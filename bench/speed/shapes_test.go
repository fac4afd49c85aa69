//go:build unix

package speed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func benchmarkCheck(b *testing.B, wizard fixture.Wizard, dir string, args ...string) {
	b.Helper()
	args = append([]string{"check", "--no-project-checks"}, args...)
	for b.Loop() {
		runCommand(b, wizard.Command(b.Context(), dir, args...))
	}
	reportPeak(b, wizard.Command(b.Context(), dir, args...))
}

// BenchmarkCheckImporters checks an installed app of 10,000 modules, of which some call trackEvent.
func BenchmarkCheckImporters(b *testing.B) {
	wizard := buildWizard(b)
	for _, importerCount := range []int{1, 6000} {
		b.Run(fmt.Sprint(importerCount), func(b *testing.B) {
			app := fixture.NewMonorepo(0, 0).AddViews("apps/web/src/views", 10_000, "@/views/", "").With("apps/web/src/analytics.ts", "")
			for i := range importerCount {
				name := fmt.Sprintf("apps/web/src/views/view%d.tsx", i)
				app.Files[name] = "import { trackEvent } from '@/humanbehavior';\n" + strings.Replace(app.Files[name], "setCount(count + 1)", "trackEvent('pressed')", 1)
			}
			dir := app.WriteTempDir(b)
			runCommand(b, wizard.Command(b.Context(), dir, "--yes", "--skip-deps"))
			benchmarkCheck(b, wizard, dir)
		})
	}
}

// BenchmarkCheckListedPackages checks a workspace that lists each of its 2,000 packages, all of which the app imports.
func BenchmarkCheckListedPackages(b *testing.B) {
	const packageCount = 2000
	wizard, app := buildWizard(b), fixture.NewMonorepo(packageCount, 1)
	var members, dependencies, imports strings.Builder
	for i := range packageCount {
		fmt.Fprintf(&members, "  - packages/ui%d\n", i)
		fmt.Fprintf(&dependencies, `"@acme/ui%d": "workspace:*", `, i)
		fmt.Fprintf(&imports, "import '@acme/ui%d';\n", i)
	}
	benchmarkCheck(b, wizard, app.Replace("pnpm-workspace.yaml", "  - packages/*\n", members.String()).
		Replace("apps/web/package.json", `"react"`, dependencies.String()+`"react"`).
		Replace("apps/web/src/main.tsx", "import", imports.String()+"import").WriteTempDir(b))
}

// BenchmarkCheckOneApp checks a small app with --app, in a repository whose other packages grow.
func BenchmarkCheckOneApp(b *testing.B) {
	wizard := buildWizard(b)
	for _, packageCount := range []int{4, 100, 1000} {
		b.Run(fmt.Sprint(packageCount), func(b *testing.B) {
			app := fixture.NewMonorepo(packageCount, 50)
			for name, content := range fixture.NewMonorepo(0, 0).Files {
				app.Files[strings.Replace(name, "apps/web", "apps/small", 1)] = content
			}
			benchmarkCheck(b, wizard, app.WriteTempDir(b), "--app", "apps/small")
		})
	}
}
