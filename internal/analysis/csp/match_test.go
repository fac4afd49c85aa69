package csp

import (
	"net/url"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestMatchesSourceAgreesWithChromium(t *testing.T) {
	for _, testCase := range fixture.ListSourceMatches() {
		target, err := url.Parse(testCase.URL)
		if actual := matchesSource(testCase.Source, target); err != nil || actual != testCase.IsAllowed {
			t.Errorf("%s for %s: result is %v, expected %v", testCase.Source, testCase.URL, actual, testCase.IsAllowed)
		}
	}
}
