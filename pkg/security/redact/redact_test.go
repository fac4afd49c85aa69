package redact_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/pkg/security/redact"
)

func TestWhatIsFoundIsAlsoRemoved(t *testing.T) {
	filler := strings.Repeat("X", 24)
	for _, secret := range []string{
		"hb_test_" + filler, "sk-" + filler, "ghp_" + filler, "AKIA" + filler, "eyJ" + filler + "." + filler + "." + filler, "Bearer " + filler,
		"postgres://me:" + filler + "@db", "-----BEGIN RSA PRIVATE KEY-----\n" + filler, "/home/" + filler + "/app", "file:///Users/" + filler,
		"http://localhost:5173/@fs/tmp/" + filler, `C:\Users\` + filler,
	} {
		text := "at (" + secret + ")"
		if clean := redact.NewForStorage().Clean(text); redact.Find(text) == "" || redact.Find(clean) != "" || strings.Contains(clean, filler) {
			t.Errorf("%q became %q", text, clean)
		}
	}
	for _, plain := range []string{"http://localhost:3000/home/feed", "task-management-for-everyone-here", "sk-checkout-newcomer-desktop", "the bearer of news", "ssh://git@host/a"} {
		if clean := redact.NewForStorage().Clean(plain); clean != plain || redact.Find(plain) != "" {
			t.Errorf("%q became %q", plain, clean)
		}
	}
}

func TestKnownValuesAreRemovedInEachEncoding(t *testing.T) {
	redactor := redact.NewForStorage(`ACME-\d+`)
	for _, value := range []string{"garden", `garden "é" & co`, "737", ""} {
		redactor.Add(value)
	}
	for text, expected := range map[string]string{
		`a garden "é" & co.`: "a [redacted].", `{"p":"garden \"é\" & co"}`: `{"p":"[redacted]"}`, "?p=garden+%22%C3%a9%22%20%26+co": "?p=[redacted]",
		"cvc=737&id=a737b": "cvc=[redacted]&id=a737b", "order ACME-12": "order [redacted]",
	} {
		if got := redactor.Clean(text); got != expected {
			t.Errorf("%q became %q, expected %q", text, got, expected)
		}
	}
}
