package redact_test

import (
	"testing"

	"github.com/example/hbwizard/pkg/security/redact"
)

func TestOverlappingSecretsLeaveNoRemainder(t *testing.T) {
	secrets := []string{"prefix-secret", "prefix-secret-and-tail", "and-tail-overlap"}
	for range secrets {
		if actual := redact.Text("a prefix-secret-and-tail-overlap b", secrets...); actual != "a [redacted] b" {
			t.Errorf("%q gives %q", secrets, actual)
		}
		secrets = append(secrets[1:], secrets[0])
	}
}

func TestProjectValuesAreRemovedOnlyFromProgramOutput(t *testing.T) {
	var redactor redact.Redactor
	redactor.AddProjectValues("production", "3000")
	redactor.AddSecrets("synthetic-token", "yes")
	const text = "yes synthetic-token in production on 3000 at /home/dev/app"
	for actual, expected := range map[string]string{
		redactor.Redact(text): "yes [redacted] in production on 3000 at /home/dev/app",
		redact.FromContext(redact.NewContext(t.Context(), &redactor)).RedactProgramOutput(text): "yes [redacted] in [redacted] on 3000 at /home/dev/app",
	} {
		if actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestRedactJSONChangesOnlyStrings(t *testing.T) {
	var redactor redact.Redactor
	redactor.AddSecrets("123456", "a<b\"c\nd")
	actual := redactor.RedactJSON([]byte(`{"n": 123456, "list": ["x 123456" , "a\u003cb\"c\nd", "\u00e9"]}` + "\n"))
	if expected := `{"n": 123456, "list": ["x [redacted]" , "[redacted]", "\u00e9"]}` + "\n"; string(actual) != expected {
		t.Errorf("got %s", actual)
	}
}

func TestCleanRemovesASecretThatAControlCharacterSplits(t *testing.T) {
	var redactor redact.Redactor
	redactor.AddSecrets("synthetic-token")
	if actual := redactor.Clean("synthetic\r-token\x1b"); actual != "[redacted]\ufffd" {
		t.Errorf("got %q", actual)
	}
}
