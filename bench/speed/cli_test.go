//go:build unix

package speed

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func BenchmarkInstall(b *testing.B) {
	wizard := buildWizard(b)
	apps := []fixture.Project{newAppWithEveryFeature()}
	for _, name := range []string{"vite-react", "vite-vue", "vite-vanilla", "next-app", "next-pages"} {
		apps = append(apps, fixture.LoadApp(name))
	}
	for _, app := range apps {
		b.Run(path.Base(app.Name), func(b *testing.B) {
			fresh := func() *exec.Cmd {
				dir := app.WriteTempDir(b)
				fixture.CommitAll(b, dir)
				return wizard.Command(b.Context(), dir, append(strings.Fields(app.Header["flags"]), "--yes", "--skip-deps")...)
			}
			for b.Loop() {
				b.StopTimer()
				cmd := fresh()
				b.StartTimer()
				runCommand(b, cmd)
			}
			reportPeak(b, fresh())
		})
	}
}

// newAppWithEveryFeature has an auth library, a consent manager, a Content Security Policy and a Dockerfile, all of which an install edits or connects.
func newAppWithEveryFeature() fixture.Project {
	app := fixture.LoadLibraryApps("auth/clerk-react")[0].
		With("src/consent.ts", fixture.LoadProjects("consent/vanilla-cookieconsent")[0].Files["src/main.ts"],
			"Dockerfile", "FROM node:26\nWORKDIR /app\nCOPY . .\nRUN npm ci && npm run build\n", ".dockerignore", ".env*\n").
		Replace("package.json", `"vite":`, `"vanilla-cookieconsent": "latest", "vite":`).
		Replace("src/main.tsx", "import { App }", "import './consent';\nimport { App }").
		Replace("index.html", "<title>", `<meta http-equiv="Content-Security-Policy" content="default-src 'self'"><title>`)
	app.Name, app.Header["flags"] = "every-feature", "--identify --ingestion-url https://ingest.example.test" // a policy never gains a loopback origin; an install sends nothing
	return app
}

func BenchmarkCommand(b *testing.B) {
	wizard := buildWizard(b)
	for _, c := range []struct {
		name  string
		lines [][]string
	}{
		{"detect", [][]string{{"detect"}}},
		{"check", [][]string{{"check", "--no-project-checks"}}},
		{"dry-run", [][]string{{"--dry-run"}}},
		{"uninstall+undo", [][]string{{"uninstall", "--yes", "--skip-deps"}, {"undo", "--yes"}}},
		{"doctor", [][]string{{"doctor", "--claude-path", "none"}}},
		{"lab-init+run+verify", [][]string{{"lab", "init", "--yes"}, {"lab", "run", "first-run"}, {"lab", "verify"}, {"undo", "--yes"}}},
		{"lab-list+inspect+preflight", [][]string{{"lab", "list"}, {"lab", "inspect"}, {"lab", "preflight"}}},
		{"lab-watch+review+feedback", [][]string{{"lab", "watch", "--json", "--no-open"}, {"lab", "review"}, {"lab", "feedback"}}},
		{"mcp-add+remove", [][]string{{"mcp", "add", "--client", "cursor", "--yes"}, {"mcp", "remove", "--client", "cursor", "--yes"}}},
	} {
		b.Run(c.name, func(b *testing.B) {
			runOnEachSize(b, func(b *testing.B, dir string) {
				for b.Loop() {
					for _, args := range c.lines {
						cmd := wizard.Command(b.Context(), dir, args...)
						cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(wizard.Path)+string(os.PathListSeparator)+os.Getenv("PATH"))
						runCommand(b, cmd)
					}
				}
				if c.name == "check" {
					reportPeak(b, wizard.Command(b.Context(), dir, c.lines[0]...))
				}
			})
		})
	}
}

func BenchmarkAddAndUndo(b *testing.B) {
	wizard := buildWizard(b)
	for _, c := range []struct{ name, command, expectedStatus string }{{"install", "", "success"}, {"add-module", "add-module", "needs-attention"}} {
		b.Run(c.name, func(b *testing.B) {
			runOnEachSize(b, func(b *testing.B, dir string) {
				original := fixture.Read(dir, "apps/web/src/analytics.ts")
				fixture.WriteFiles(b, dir, "apps/web/src/analytics.ts", "export {};\n")
				defer fixture.WriteFiles(b, dir, "apps/web/src/analytics.ts", original)
				for b.Loop() {
					if output := wizard.JSON(b.Context(), dir, strings.Fields(c.command+" --yes --skip-deps")...); output.Status != c.expectedStatus {
						b.Fatal(output.Status, output.FormatFirstProblem())
					}
					runCommand(b, wizard.Command(b.Context(), dir, "undo", "--yes"))
				}
			})
		})
	}
}

// BenchmarkCheckDist checks builds of 100 and 1,000 scripts of 50 KB. The last script has the SDK and the key.
func BenchmarkCheckDist(b *testing.B) {
	const statement = `function t(e,n){return e.items.reduce((r,o)=>r+o.price*n,0)||fetch("/api/cart/"+e.id)};`
	wizard, script := buildWizard(b), strings.Repeat(statement, 50_000/len(statement))
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			dir := fixture.NewMonorepo(4, 25).With("apps/web/dist/sdk.js", `fetch("/api/ingestion/events",{key:"`+fixture.Key+`"})`).WriteTempDir(b)
			for i := range count - 1 {
				fixture.WriteFiles(b, dir, fmt.Sprintf("apps/web/dist/chunk%d.js", i), script)
			}
			benchmarkCheck(b, wizard, dir, "--dist", "apps/web/dist")
		})
	}
}

// BenchmarkSyncIssues syncs a run with a mock of GitHub that has 10 and 100 pages of other issues.
// The run's one issue is created first, because the client waits a second between writes.
func BenchmarkSyncIssues(b *testing.B) {
	for _, pageCount := range []int{10, 100} {
		b.Run(fmt.Sprint(pageCount), func(b *testing.B) {
			mock, dir, wizard := &fixture.GitHub{}, b.TempDir(), buildWizard(b)
			for range 2 * pageCount {
				mock.AddIssue(map[string]any{"title": "Other", "body": strings.Repeat("The cart is empty. ", 100)})
			}
			server := httptest.NewServer(mock)
			defer server.Close()
			fixture.RequireNoError(b, os.CopyFS(filepath.Join(dir, bundle.RunsDir), os.DirFS(filepath.Join(fixture.GetRoot(), "testdata/labs/bundle-v1"))))
			wizard.Env = append(wizard.Env, "GITHUB_API_URL="+server.URL, "GH_TOKEN="+fixture.GitHubToken)
			args := []string{"lab", "feedback", "sync", "--repo", "acme/shop", "--yes"}
			runCommand(b, wizard.Command(b.Context(), dir, args...))
			for b.Loop() {
				runCommand(b, wizard.Command(b.Context(), dir, args...))
			}
		})
	}
}

// BenchmarkUploadSourceMaps sends maps of 100 KB to a mock that answers at once.
func BenchmarkUploadSourceMaps(b *testing.B) {
	wizard := buildWizard(b)
	mock := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer mock.Close()
	for _, count := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			dir := b.TempDir()
			for i := range count {
				fixture.WriteFiles(b, dir, fmt.Sprint(i, ".js"), "run();\n", fmt.Sprint(i, ".js.map"), fmt.Sprintf(`{"version":3,"sources":["%d.ts"],"mappings":%q}`, i, strings.Repeat("AAAA;", 20_000)))
			}
			for b.Loop() {
				runCommand(b, wizard.Command(b.Context(), dir, "upload-sourcemaps", "--url", mock.URL, "--api-key", fixture.Key))
			}
		})
	}
}

// BenchmarkPublishedWizard does the work of `wizard check` with the published wizard's own functions.
func BenchmarkPublishedWizard(b *testing.B) {
	home := filepath.Join(os.Getenv("WIZARD_TEST_MODULES"), "../../peer/node_modules/@humanbehavior/wizard")
	runOnEachSize(b, func(b *testing.B, dir string) {
		peer := func() *exec.Cmd { return exec.CommandContext(b.Context(), "node", "peer.mjs", home, dir, "apps/web") }
		for b.Loop() {
			runCommand(b, peer())
		}
		reportPeak(b, peer())
		issues, _ := peer().Output()
		b.Logf("its issues with this correct install: %s", issues)
	})
}
