package scan

import (
	"encoding/json"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/pkg/security/yara"
)

type sample struct {
	Rule, File, Text string
	Matches          bool
}

func loadSamples(t *testing.T) []sample {
	t.Helper()
	data, err := os.ReadFile("../../../testdata/guard/rules.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var all []sample
	for line := range strings.Lines(string(data)) {
		var s sample
		if err := json.Unmarshal([]byte(line), &s); err != nil {
			t.Fatal(err)
		}
		all = append(all, s)
	}
	return all
}

func TestRulesMatchOnlyPositiveSamples(t *testing.T) {
	for _, s := range loadSamples(t) {
		findings, err := CheckWrite(s.File, s.Text)
		matched := slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == s.Rule })
		if err != nil || matched != s.Matches || !s.Matches && len(findings) > 0 {
			t.Errorf("%s on %q: expected %v, got %+v (%v)", s.Rule, s.Text, s.Matches, findings, err)
		}
	}
}

func TestEveryRuleHasMetadataAndSamples(t *testing.T) {
	all := loadSamples(t)
	files, _ := fs.Glob(ruleFiles, "rules/*.yar")
	for _, file := range files {
		source, _ := ruleFiles.ReadFile(file)
		rules, err := yara.Parse(string(source))
		if err != nil || len(rules) == 0 {
			t.Fatalf("%s: %d rules, %v", file, len(rules), err)
		}
		for _, rule := range rules {
			if rule.Meta["category"] == "" || rule.Meta["severity"] == "" || rule.Meta["message"] == "" {
				t.Errorf("%s lacks meta: %v", rule.Name, rule.Meta)
			}
			for _, matches := range []bool{true, false} {
				if !slices.ContainsFunc(all, func(s sample) bool { return s.Rule == rule.Name && s.Matches == matches }) {
					t.Errorf("%s has no sample with matches=%v", rule.Name, matches)
				}
			}
		}
	}
}

func TestTriageKeepsCriticalAndAdversarialMatches(t *testing.T) {
	for _, f := range []Finding{
		{Category: "humanbehavior_privacy", Severity: "critical"},
		{Category: "supply_chain", Severity: "high"},
	} {
		if len(triageFindings([]Finding{f}, nil)) != 1 {
			t.Errorf("%+v was dropped", f)
		}
	}
}

func TestFindingsHaveLineNumbers(t *testing.T) {
	findings, err := CheckWrite("a.ts", "// é\n/* a\nb */\nx({ maskAllInputs: false })\n")
	if err != nil || len(findings) != 1 || findings[0].Line != 4 {
		t.Errorf("got %+v, %v", findings, err)
	}
}

func TestOversizedInputAndMissingRulesAreErrors(t *testing.T) {
	if _, err := CheckInput("a.txt", strings.Repeat("a", MaxSize+1)); err == nil {
		t.Error("an oversized text passed")
	}
	if _, err := matchRules(newRuleLoader("absent"), "text"); err == nil {
		t.Error("missing rules passed")
	}
}
