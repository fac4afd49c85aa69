package claude

import (
	"slices"
	"testing"
)

func TestTemplateExceptionFollowsDenyRule(t *testing.T) {
	rules := listDeniedReads()
	if hides := slices.Index(rules, "Read(**/.env*)"); hides < 0 || slices.Index(rules, "Read(!.env*.example)") < hides {
		t.Errorf("got %v", rules)
	}
}
