package adapter_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/adapter"
)

func TestRenderRejectsValuesThatEscapeAStringLiteral(t *testing.T) {
	for value, isValid := range map[string]bool{"größe-1": true, "it's": false, `a"b`: false, "a\nb": false, `a\`: false, "«": false} {
		code, err := (&adapter.Adapter{Template: "'{{.Name}}' '{{.Module}}'", Values: map[string]string{"Name": value}}).Render("./m", nil)
		if (err == nil) != isValid || isValid && code != "'"+value+"' './m'" {
			t.Errorf("Render with %q returned %q, %v", value, code, err)
		}
	}
}

func TestIndexOutsideComments(t *testing.T) {
	for text, isFound := range map[string]bool{
		"a('https://x')": true, "glob('a/*'); x": true, "/* a */ x": true, "<!-- x --> x": true, "// x\nx": true,
		"  // x": false, "/* x */": false, "a; /*\nx */": false, "{/* x */}": false, "<!--\nx -->": false,
	} {
		if index := adapter.IndexOutsideComments(text, func(text string) int { return strings.Index(text, "x") }); (index == strings.LastIndex(text, "x")) != isFound {
			t.Errorf("the index in %q is %d; expected a match: %t", text, index, isFound)
		}
	}
}
