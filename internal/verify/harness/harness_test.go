package harness

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/consent"
	"github.com/example/hbwizard/internal/analysis/trace"
)

func TestValidateNamesTheFlagAndTheValue(t *testing.T) {
	for expected, options := range map[string]Options{
		`--app-url "localhost:3000"`: {AppURL: "localhost:3000"},
		"--build and --app-url":      {AppURL: "http://localhost:3000", Build: true},
		`--allow-url "auth.test"`:    {AllowedURLs: []string{"/api", "https://auth.test", "auth.test"}},
	} {
		if err := options.Validate(nil); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

func TestExplainNoInitGivesTheNextStep(t *testing.T) {
	productionOnly, gated := &trace.GeneratedModule{IsProductionOnly: true}, &trace.GeneratedModule{RequiresConsent: true}
	banner := &consent.Detection{Name: "Cookiebot", Manager: &consent.Manager{}}
	for i, c := range []struct {
		harness           Harness
		hasGrantedConsent bool
		code, text        string
	}{
		{Harness{Module: productionOnly}, false, ProductionOnly, "Pass --build"},
		{Harness{Module: productionOnly, Build: true}, false, "", ""},
		{Harness{Module: gated}, false, ConsentRequired, "--consent-selector '#accept'"},
		{Harness{Module: gated}, true, ConsentRequired, "setRecordingConsent(true)"},
		{Harness{Module: gated, ConsentSelector: "#ok"}, false, ConsentRequired, `"#ok"`},
		{Harness{InitCall: &trace.InitCall{}, Banner: banner, Offline: true}, false, ConsentRequired, "omit --offline"},
		{Harness{Banner: banner}, false, "", ""},
	} {
		if code, message := c.harness.ExplainNoInit(c.hasGrantedConsent); code != c.code || !strings.Contains(message, c.text) {
			t.Errorf("case %d: got %q, %q", i, code, message)
		}
	}
}
