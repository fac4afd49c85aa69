package diagnostic_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/example/hbwizard/internal/diagnostic"
)

func TestNewCheckSeparatesTheHint(t *testing.T) {
	cause := errors.New("a; b is missing")
	hinted := fmt.Errorf("starting: %w", diagnostic.WithHint(cause, "install it; then retry"))
	for err, expected := range map[error]diagnostic.Check{
		nil:    {Name: "tool", Status: diagnostic.OK, Detail: "found"},
		cause:  {Name: "tool", Status: diagnostic.Note, Detail: "a; b is missing"},
		hinted: {Name: "tool", Status: diagnostic.Note, Detail: "starting: a; b is missing", Fix: "install it; then retry"},
	} {
		if actual := diagnostic.NewCheck("tool", "found", err, diagnostic.Note); actual != expected {
			t.Errorf("%v: got %+v, expected %+v", err, actual, expected)
		}
	}
	if !errors.Is(hinted, cause) {
		t.Error("the cause is not wrapped")
	}
}
