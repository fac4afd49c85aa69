package rules

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

const runBanner = "import * as Banner from 'vanilla-cookieconsent';\nBanner.run({ categories: { analytics: {} } });\n"

func TestUngatedInitIsReported(t *testing.T) {
	for name, code := range map[string]string{
		"unconditional":        initCall,
		"guarded by the key":   "if (import.meta.env.VITE_ANALYTICS_KEY) " + initCall,
		"unrelated condition":  "if (Banner.acceptedCategory('ads')) loadAds();\n" + initCall,
		"in a mount-time hook": "useEffect(() => { " + initCall + " }, []);",
	} {
		t.Run(name, func(t *testing.T) {
			assertReport(t, checkProject(t, fixture.NewViteApp(importSDK+runBanner+code)), finding.NeedsAttention, "[consent-not-gated]", "vanilla-cookieconsent (src/main.tsx)")
		})
	}
}

func TestGatedInitIsNotReported(t *testing.T) {
	for name, code := range map[string]string{
		"condition":        "if (Banner.acceptedCategory('analytics')) " + initCall,
		"variable":         "const ok = localStorage.getItem('consent') === 'yes';\nif (ok) " + initCall,
		"early return":     "useEffect(() => { if (!hasConsent) return; " + initCall + " }, [hasConsent]);",
		"local function":   "function start() { " + initCall + " }\nif (window.Cookiebot.consent.statistics) start();",
		"imported":         "import { Replay } from './replay';\nrender(<main>{accepted && <Replay />}</main>);",
		"event listener":   "addEventListener('cc:onConsent', () => { " + initCall + " });",
		"explicit opt-out": "// humanbehavior-ignore consent\n" + initCall,
	} {
		t.Run(name, func(t *testing.T) {
			app := fixture.NewViteApp(importSDK + runBanner + code)
			if strings.Contains(code, "./replay") {
				app = app.With("src/replay.tsx", importSDK+"export function Replay() { useEffect(() => { "+initCall+" }, []); }")
			}
			report := checkProject(t, app)
			assertReport(t, report, finding.Success)
			fixture.AssertNotContains(t, formatReport(report), "consent-not-gated")
		})
	}
}
