//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/security/yara"
)

// compareWithYara asserts that the yara program and the matcher match the same rules on each text.
func compareWithYara(t *testing.T, source string, texts []string) {
	t.Helper()
	rules, err := yara.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	fixture.WriteFiles(t, dir, "rules.yar", source)
	var actual []string
	for i, text := range texts {
		name := fmt.Sprintf("texts/%d", i)
		fixture.WriteFiles(t, dir, name, text)
		matches, err := rules.Match(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range matches {
			actual = append(actual, match.Rule+" "+name)
		}
	}
	expected := strings.Split(strings.TrimSpace(runProgram(t, dir, "yara", "--no-warnings", "--threads=1", "rules.yar", "texts")), "\n")
	slices.Sort(actual)
	slices.Sort(expected)
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("-yara +matcher:\n%s", diff)
	}
}

func TestYaraAgreesOnTheScannersRules(t *testing.T) {
	t.Parallel()
	var texts []string
	for line := range strings.Lines(fixture.Read(fixture.GetRoot(), "testdata/guard/rules.jsonl")) {
		var sample struct{ Text string }
		if err := json.Unmarshal([]byte(line), &sample); err != nil {
			t.Fatal(err)
		}
		texts = append(texts, sample.Text, strings.ToUpper(sample.Text), strings.Repeat("é ", 2000)+sample.Text+"\n")
	}
	var source strings.Builder
	files, _ := filepath.Glob(filepath.Join(fixture.GetRoot(), "pkg/security/scan/rules/*.yar"))
	for _, file := range files {
		source.WriteString(fixture.Read("", file))
	}
	compareWithYara(t, source.String(), texts)
}

// In these cases Go's regexp differs from YARA's.
func TestYaraAgreesOnEdgeCases(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	for i, definition := range []string{
		`/a.b/`, `/a..b/`, `/a.b/s`, `/a\xc3\xa9b/`, `/a\xe9b/`, `/a\sb/`, `/a\Sb/`, `/a\wb/`, `/a\Wb/`, `/a[\s\d]b/`, `/a[^k]b/i`, `/a[j-l]b/ nocase`,
		`"akb" nocase`, `"a\xc3\xa9b" nocase`, `/ak{,2}b/`, `/\bab\b/`, `/a.{0,998}b/`, `/a(k|kk)?b/`, `/a[k-]b/`,
	} {
		fmt.Fprintf(&source, "rule r%d { strings: $a = %s condition: $a }\n", i, definition)
	}
	for i, condition := range []string{"2 of them", "all of ($a*) and not $b", "$a1 or $a2 and $b", "not $a1 and any of ($a2, $b)"} {
		fmt.Fprintf(&source, `rule c%d { strings: $a1 = "a" $a2 = "b" $b = "k" private condition: %s }`+"\n", i, condition)
	}
	texts := []string{"_ab_", "éabé", "a", "bk"}
	for _, middle := range []string{"", "k", "K", "kk", "kkk", "\u212a", "é", "É", "\xe9", "\n", "\v", "\f", "\xa0", "\x00", "_", "-", "7", strings.Repeat("x", 998), strings.Repeat("x", 999)} {
		texts = append(texts, "a"+middle+"b")
	}
	compareWithYara(t, source.String(), texts)
}
