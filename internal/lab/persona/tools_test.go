package persona

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/client/chat"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/verify/browser"
)

func TestParseToolCall(t *testing.T) {
	outline := []browser.AXNode{{Reference: 7, Role: "textbox", Name: "Email"}}
	for _, c := range []struct{ name, arguments, expected string }{
		{"fill", `{"ref": "7", "variable": "LAB_EMAIL"}`, `Fill textbox "Email"`},
		{"fill", `{"ref": 7, "variable": "HOME"}`, "no such value"},
		{"click", `{"ref": 8}`, "not in the newest outline"},
		{"click", `{`, "not the JSON"},
		{"goto", `{"path": "//shop.invalid"}`, "a path in this app"},
		{"unknown", `{}`, "no such function"},
	} {
		action, err := parseToolCall(chat.ToolCall{Name: c.name, Arguments: c.arguments}, outline, []string{"LAB_EMAIL"})
		actual := action.Label
		if err != nil {
			actual = err.Error()
		}
		if !strings.Contains(actual, c.expected) {
			t.Errorf("%s %s: got %q, expected %q", c.name, c.arguments, actual, c.expected)
		}
	}
}

func TestInitialMessagesOmitSuccessRules(t *testing.T) {
	lane := manifest.Lane{Scenario: manifest.Scenario{Goal: "Find the price.", Success: []manifest.Expect{{Text: "per month"}}}}
	if text := buildInitialMessages(lane, nil)[1].Text; !strings.Contains(text, "Find the price.") || strings.Contains(text, "per month") {
		t.Errorf("expected the goal and no success rule in %s", text)
	}
}
