package envfile_test

import (
	"testing"

	"github.com/example/hbwizard/internal/syntax/envfile"
)

func TestDeleteRemovesEveryAssignment(t *testing.T) {
	for text, expected := range map[string]string{
		"A=1\nK=2\n\nB=3\n":                       "A=1\n\nB=3\n",
		"\ufeffexport K='a\r\nb' # note\r\nKEY=1": "\ufeffKEY=1",
		"K=1\n# K=2\nA='\nK=3\n'\nK=4":            "# K=2\nA='\nK=3\n'",
	} {
		if actual := envfile.Delete(text, "K"); actual != expected {
			t.Errorf("%q became %q, expected %q", text, actual, expected)
		}
	}
}
