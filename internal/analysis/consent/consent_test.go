package consent_test

import (
	"testing"

	"github.com/example/hbwizard/internal/analysis/consent"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/testutil/tracefixture"
)

func TestEachManagerIsDetectedInItsFixture(t *testing.T) {
	detected := map[*consent.Manager]bool{}
	for _, app := range fixture.LoadLibraryApps("consent/*") {
		detection := consent.Detect(tracefixture.AnalyzeApp(t, app))
		if detection == nil || detection.Name != app.Header["library"] {
			t.Fatalf("%s: detected %+v, expected %s", app.Name, detection, app.Header["library"])
		}
		detected[detection.Manager] = true
	}
	for _, manager := range consent.ListManagers() {
		if !detected[manager] {
			t.Errorf("%s has no fixture", manager.Name)
		}
	}
}

func TestManagerTakesPrecedenceOverConsentMode(t *testing.T) {
	app := fixture.LoadApp("next-app").With("app/a.tsx", "gtag('consent', 'update', { analytics_storage: 'granted' })",
		"app/scripts.tsx", `export default () => <Script src="https://cdn.cookielaw.org/scripttemplates/otSDKStub.js" />`)
	if detection := consent.Detect(tracefixture.AnalyzeApp(t, app)); detection == nil || detection.Name != "OneTrust" {
		t.Errorf("detected %+v, expected OneTrust", detection)
	}
}

func TestManagerInAServerTemplateIsDetected(t *testing.T) {
	app := fixture.LoadApp("vite-vanilla").With("resources/views/app.blade.php", `<script src="https://consent.cookiebot.com/uc.js"></script>`)
	if detection := consent.Detect(tracefixture.AnalyzeApp(t, app)); detection == nil || detection.Name != "Cookiebot" {
		t.Errorf("detected %+v, expected Cookiebot", detection)
	}
}

func TestNearMissesAreNotDetected(t *testing.T) {
	for file, text := range map[string]string{
		"src/OAuth.tsx":        "export const ConsentScreen = () => <form>{hasConsent}</form>; const options = { prompt: 'consent' };",
		"src/session.ts":       "import Cookies from 'js-cookie'; document.cookie = 'theme=dark'; const cookieOptions = {};",
		"src/Privacy.tsx":      `export default () => <a href="/cookie-policy">We use cookies.</a>;`,
		"src/todo.ts":          "// TODO: add a cookie banner (CookieBanner) or vanilla-cookieconsent\n/*\nconsent.cookiebot.com\n*/",
		"about.html":           "<!--\n<script src=\"https://consent.cookiebot.com/uc.js\"></script>\n-->",
		"src/banner.test.ts":   "import 'vanilla-cookieconsent';",
		"public/vendor.min.js": "var cookieConsent;",
	} {
		if detection := consent.Detect(tracefixture.AnalyzeApp(t, fixture.LoadApp("vite-react").With(file, text))); detection != nil {
			t.Errorf("%s: detected %s at offset %d", file, detection.Name, detection.Offset)
		}
	}
}

// Every check runs Detect. The app has no banner, and 400 files.
func BenchmarkDetect(b *testing.B) {
	repo, err := project.Open(fixture.NewMonorepo(20, 100).WriteTempDir(b))
	fixture.RequireNoError(b, err)
	app, err := framework.Select(repo, framework.Selector{})
	fixture.RequireNoError(b, err)
	for b.Loop() {
		b.StopTimer()
		appTrace := trace.AnalyzeApp(repo.Reopen(), app)
		b.StartTimer()
		consent.Detect(appTrace)
	}
}
