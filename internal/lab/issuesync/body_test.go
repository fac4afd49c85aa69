package issuesync

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/lab/report"
)

func TestParseBodyReversesFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fragments := []string{"a", " ", "\n", "`", "é", "\"", markerPrefix, markerSuffix, detailsMarker, endMarker}
	generateText := func() string {
		var text strings.Builder
		for range random.IntN(8) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		return text.String()
	}
	for range 500 {
		expected := body{
			Fingerprint: generateText(), Lanes: map[string]laneState{generateText(): {generateText(), random.IntN(2) == 0}},
			prefix: strings.Repeat("A note.\n", random.IntN(3)), details: "\n" + report.FormatCodeSpan(generateText()) + "\n", suffix: generateText(),
		}
		if actual, ok := parseBody(strings.ReplaceAll(expected.format(), "\n", "\r\n")); !ok || !reflect.DeepEqual(actual, expected) {
			t.Fatalf("got %#v, expected %#v", actual, expected)
		}
	}
}
