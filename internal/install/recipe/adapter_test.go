package recipe_test

import (
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func useIdentify(settings *config.Settings) { settings.Identify = true }

func useConsent(mode string) option {
	return func(settings *config.Settings) { settings.Consent = mode }
}

func loadLibraryApp(name string) fixture.Project { return fixture.LoadLibraryApps(name)[0] }

func TestEveryLibraryIsConnectedAndRemoved(t *testing.T) {
	for index, app := range slices.Concat(fixture.LoadLibraryApps("consent/*"), fixture.LoadLibraryApps("auth/*")) {
		t.Run(app.Name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(index), 1))
			for iteration, original := range []fixture.Project{app, restyle(random, app), restyle(random, app.Replace("package.json", "{", `{"sideEffects": false,`))} {
				dir := original.WriteTempDir(t)
				result := runInstall(t, dir, useIdentify).expectSuccess(app.Header["library"])
				assertNotContains(t, result.text, "nobody is identified", "[undecided]")
				if !slices.ContainsFunc(result.Changed, regexp.MustCompile(`humanbehavior\.(consent|identify)\.`).MatchString) {
					t.Errorf("iteration %d wrote no adapter: %v", iteration, result.Changed)
				}
				runInstall(t, dir, useIdentify).expectNoChanges()
				runUninstall(t, dir)
				assertFiles(t, dir, original.Files)
			}
		})
	}
}

// Cookiebot and Clerk use only globals, so they apply to any app.
func TestStartupAdaptersInEveryFramework(t *testing.T) {
	for _, app := range fixture.LoadProjects("apps/*") {
		if app.Header["declined"] != "" || app.Name == "expo" {
			continue
		}
		t.Run(app.Name, func(t *testing.T) {
			t.Parallel()
			dir := app.WriteTempDir(t)
			repo, selected := selectApp(t, dir)
			manifest := repo.DisplayPath(selected.Package.GetManifestPath())
			original := app.With(path.Join(repo.DisplayPath(selected.Dir), "banner.html"), `<script src="https://consent.cookiebot.com/uc.js"></script>`+"\n")
			original = original.With(manifest, regexp.MustCompile(`"(devD|d)ependencies": \{`).ReplaceAllString(app.Files[manifest], `$0"@clerk/react": "6",`))
			if original.Files[manifest] == app.Files[manifest] { // a site with no dependencies
				original = original.With(manifest, `{"dependencies": {"@clerk/react": "6"}}`)
			}
			dir = original.WriteTempDir(t)
			runInstall(t, dir, useIdentify).expectSuccess("Cookiebot reports consent", "the ID from Clerk")
			repo, selected = selectApp(t, dir)
			adapterCount := 0
			for file, runtime := range trace.AnalyzeApp(repo, selected).RuntimeByFile {
				if runtime == eval.Browser && (strings.Contains(file, ".consent.") || strings.Contains(file, ".identify.")) {
					adapterCount++
				}
			}
			if adapterCount != 2 {
				t.Errorf("the browser loads %d adapters, expected 2", adapterCount)
			}
			runUninstall(t, dir)
			assertFiles(t, dir, original.Files)
		})
	}
}

func TestUnknownBannerGetsTheManualForm(t *testing.T) {
	app := fixture.LoadApp("vite-react")
	for name, app := range map[string]fixture.Project{
		"hand-written":          app.With("src/Banner.tsx", "export const Banner = () => <button onClick={() => localStorage.setItem('cookie-consent', '1')} />;\n"),
		"other package":         app.Replace("package.json", `"dependencies": {`, `"dependencies": {"@usercentrics/cmp-browser-sdk": "4",`),
		"other script":          app.Replace("index.html", "</head>", `<script src="https://cdn-cookieyes.com/client_data/1/script.js"></script></head>`),
		"no analytics category": loadLibraryApp("consent/vanilla-cookieconsent").Replace("src/main.ts", "statistics", "ads"),
		"computed cookie name":  loadLibraryApp("consent/react-cookie-consent").With("src/constants.ts", "export const COOKIE_NAME = getName();\n"),
		"quote in cookie name":  loadLibraryApp("consent/react-cookie-consent").With("src/constants.ts", `export const COOKIE_NAME = "a'; alert(1); '";`+"\n"),
		"banner in Tag Manager": app.Replace("index.html", "</head>", `<script>gtag('consent', 'default', { analytics_storage: 'denied' })</script></head>`),
	} {
		t.Run(name, func(t *testing.T) {
			dir := app.WriteTempDir(t)
			runInstall(t, dir).expectStatus(finding.NeedsAttention, "[consent-not-gated]", "setRecordingConsent(accepted);", "requiresConsent = true", "cannot connect it")
			fixture.WriteFiles(t, dir, "src/choice.ts", "import { setRecordingConsent } from './humanbehavior';\nsetRecordingConsent(localStorage.choice === 'yes');\n")
			runCheck(t, dir).expectStatus(finding.NeedsAttention) // nothing imports the new file yet
			fixture.WriteFiles(t, dir, "index.html", fixture.Read(dir, "index.html")+`<script type="module" src="/src/choice.ts"></script>`)
			runCheck(t, dir).expectSuccess()
		})
	}
}

func TestConsentModesOnARerun(t *testing.T) {
	dir := loadLibraryApp("consent/cookiebot").WriteTempDir(t)
	assertGated := func(expected bool) {
		t.Helper()
		assertContains(t, fixture.Read(dir, "src/humanbehavior.ts"), "requiresConsent = "+strconv.FormatBool(expected))
		if hasAdapter := strings.Contains(fixture.Read(dir, "src/main.ts"), "humanbehavior.consent"); hasAdapter != expected {
			t.Errorf("the entry imports the adapter: %t, expected %t", hasAdapter, expected)
		}
	}
	runInstall(t, dir, useConsent(config.ConsentNone)).expectStatus(finding.NeedsAttention, "Cookiebot (index.html)", "wizard --consent auto")
	runInstall(t, dir).expectStatus(finding.NeedsAttention)
	assertGated(false)
	runInstall(t, dir, useConsent(config.ConsentAuto)).expectSuccess()
	assertGated(true)
	fixture.WriteFiles(t, dir, "index.html", `<script type="module" src="/src/main.ts"></script>`)
	if err := os.RemoveAll(filepath.Join(dir, "public")); err != nil {
		t.Fatal(err)
	}
	runInstall(t, dir, useConsent(config.ConsentAuto)).expectNoChanges()
	runInstall(t, dir, useConsent(config.ConsentNone)).expectSuccess()
	assertGated(false)
}

func TestManualConsentAddsNoAdapter(t *testing.T) {
	result := runInstall(t, loadLibraryApp("consent/cookiebot").WriteTempDir(t), useConsent(config.ConsentManual)).expectStatus(finding.NeedsAttention, "setRecordingConsent(accepted);")
	assertNotContains(t, strings.Join(result.Changed, " "), "consent")
}

func TestIdentifyIsOptIn(t *testing.T) {
	dir := loadLibraryApp("auth/supabase").WriteTempDir(t)
	assertNotContains(t, runInstall(t, dir).expectSuccess("pass --identify").text, "connectHumanBehavior")
	runInstall(t, dir, useIdentify).expectSuccess("+connectHumanBehavior(supabase);")
	assertNotContains(t, fixture.Read(dir, "scripts/seed.ts"), "HumanBehavior")
	assertNotContains(t, fixture.Read(dir, "src/humanbehavior.identify.ts"), "createClient")
}

func TestIdentifyDoesNotBypassAConditionalImport(t *testing.T) {
	dir := loadLibraryApp("auth/supabase").WriteTempDir(t)
	runInstall(t, dir).expectSuccess()
	fixture.WriteFiles(t, dir, "src/main.ts", strings.Replace(fixture.Read(dir, "src/main.ts"), "import './humanbehavior';", "if (isStaff) void import('./humanbehavior');", 1))
	runInstall(t, dir, useIdentify).expectNoChanges("would bypass that condition")
}

func TestUpgradeGatesOnlyAModuleThatAlwaysLoads(t *testing.T) {
	const released = importSDK + "const apiKey = import.meta.env.VITE_HUMANBEHAVIOR_API_KEY;\nif (apiKey) {\n" +
		"  HumanBehaviorTracker.init(apiKey, { ingestionUrl: import.meta.env.VITE_HUMANBEHAVIOR_INGESTION_URL });\n}\n"
	for entry, isGated := range map[string]bool{
		"import './humanbehavior';\n": true,
		"if (isStaff && Cookiebot.consent.statistics) void import('./humanbehavior');\n": false,
	} {
		dir := loadLibraryApp("consent/cookiebot").With("src/humanbehavior.ts", released, "src/main.ts", entry).WriteTempDir(t)
		runInstall(t, dir).expectSuccess("Upgrade:", "requiresConsent = "+strconv.FormatBool(isGated))
		if isEdited := fixture.Read(dir, "src/main.ts") != entry; isEdited != isGated {
			t.Errorf("the entry %q was edited: %t, expected %t", entry, isEdited, isGated)
		}
	}
}

func TestIdentifyReportsWhatItCannotDo(t *testing.T) {
	supabase := loadLibraryApp("auth/supabase")
	for expectedText, app := range map[string]fixture.Project{
		"no browser code creates":        supabase.Replace("src/lib/supabase.ts", "'anon'", "'anon', { accessToken: getToken }"),
		"no recipe for keycloak-js":      fixture.LoadApp("vite-react").Replace("package.json", `"dependencies": {`, `"dependencies": {"keycloak-js": "26",`),
		"does not use the generated mod": supabase.Replace("src/main.ts", "import", importSDK+initCall+"import"),
		"found no authentication":        fixture.LoadApp("vite-react"),
	} {
		t.Run(expectedText, func(t *testing.T) { runInstall(t, app.WriteTempDir(t), useIdentify).expectSuccess(expectedText) })
	}
}
