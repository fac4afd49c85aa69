package acceptance_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance"
)

func TestWriteFormats(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "my, app")
	app := fixture.LoadApp("vite-react").Replace("package.json", `"dependencies": {`, `"dependencies": {"humanbehavior-js": "^0.5.70",`).With("src/main.tsx",
		"import { HumanBehaviorTracker } from 'humanbehavior-js';\nHumanBehaviorTracker.init({ apiKey: '"+fixture.Key+"' }); // \x1b[2J\n")
	if err := app.Write(dir); err != nil {
		t.Fatal(err)
	}
	fixture.CommitAll(t, root)
	result, err := acceptance.Check(t.Context(), dir, acceptance.Options{SkipProjectChecks: true})
	if err != nil {
		t.Fatal(err)
	}
	outputs := map[string]string{}
	for _, format := range acceptance.Formats {
		var output strings.Builder
		if err := result.Write(&output, format); err != nil {
			t.Fatal(err)
		}
		outputs[format] = output.String()
		fixture.AssertNotContains(t, output.String(), fixture.Key, "\x1b", "null")
	}
	fixture.AssertContains(t, outputs["text"], "src/main.tsx:2  [bad-init-signature]", "2 | HumanBehaviorTracker.init({ apiKey: '[redacted]' })", "Fix: Write")
	fixture.AssertContains(t, outputs["github"], "::error file=my%2C app/src/main.tsx,line=2,title=bad-init-signature::The key", "::notice ")
	fixture.AssertContains(t, outputs["sarif"], `"uri": "my,%20app/src/main.tsx"`, `"ruleId": "bad-init-signature"`, `"endColumn": 75`)

	report, err := sarif.FromString(outputs["sarif"])
	if err != nil || len(report.Runs[0].Results) == 0 {
		t.Fatalf("no SARIF results (%v) in\n%s", err, outputs["sarif"])
	}
	for _, rule := range report.Runs[0].Tool.Driver.Rules {
		if rule.FullDescription == nil || rule.Help == nil || *rule.FullDescription.Text == "" || *rule.Help.Text == "" {
			t.Errorf("rule %s lacks fullDescription.text or help.text, which GitHub requires", *rule.ID)
		}
	}
	// The library validates its own encoding, which includes optional fields that Write omits.
	report.Runs[0].NewlineSequences, report.Runs[0].Language, report.Runs[0].Tool.Driver.Language = []string{"\n"}, "en", "en"
	if err := report.Validate(); err != nil {
		t.Errorf("the SARIF log is invalid: %v", err)
	}
}
