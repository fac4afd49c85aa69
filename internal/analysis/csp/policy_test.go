package csp

import (
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/resolve"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

func evaluatePolicy(policy, ingestionURL string) Verdict {
	target, _ := url.Parse(ingestionURL + "/api/ingestion/events")
	return parsePolicies("", 0, []fragment{{text: policy}})[0].Evaluate(target)
}

func TestEvaluateMatchesSources(t *testing.T) {
	const host = "https://in.example.com"
	for _, c := range []struct {
		policy, target string
		expected       Verdict
	}{
		{"img-src 'none'", host, Allowed},
		{"default-src 'self'", host, Blocked},
		{"default-src 'self'", "/ingest", Allowed},
		{"default-src *; connect-src", host, Blocked},
		{"connect-src 'none'; connect-src *", host, Blocked},
		{"CONNECT-SRC HTTPS://IN.Example.com", host, Allowed},
		{"connect-src https:", host, Allowed},
		{"connect-src https:", "http://localhost:8000", Blocked},
		{"connect-src http://in.example.com", host, Allowed},
		{"connect-src in.example.com:443", host, Allowed},
		{"connect-src wss://in.example.com", host, Blocked},
		{"connect-src *.example.com", host, Allowed},
		{"connect-src *.in.example.com", host, Blocked},
		{"connect-src *ample.com", host, Blocked},
		{"connect-src in.example.com", host + ":8443", Blocked},
		{"connect-src in.example.com:*", host + ":8443", Allowed},
		{"connect-src in.example.com/api/", host, Allowed},
		{"connect-src in.example.com/api", host, Blocked},
		{"connect-src 'self' " + unknownPlaceholder, host, Undetermined},
		{"connect-src 'nonce-" + unknownPlaceholder + "'", host, Blocked},
		{"default-src 'self'; " + unknownPlaceholder, host, Undetermined},
	} {
		if actual := evaluatePolicy(c.policy, c.target); actual != c.expected {
			t.Errorf("%q for %s: actual %v, expected %v", c.policy, c.target, actual, c.expected)
		}
	}
}

func TestParsingIsIndependentOfFragmentBoundaries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	words := []string{"connect-src", "default-src", "'self'", "*", "https:", " ", " ", "\n\t", ";", "é"}
	for range 2000 {
		var text string
		for range random.IntN(12) {
			text += words[random.IntN(len(words))] + " "
		}
		cut := random.IntN(len(text) + 1)
		whole, pieces := parsePolicies("", 0, []fragment{{text: text}}), parsePolicies("", 0, []fragment{{text: text[:cut]}, {text: text[cut:]}})
		if !areEquivalent(whole[0].mapDirectives(), pieces[0].mapDirectives()) {
			t.Fatalf("%q cut at %d", text, cut)
		}
	}
}

func TestEveryIngestionEndpointMustBeAllowed(t *testing.T) {
	const prefix = "https://in.example.com/api/ingestion/"
	everyEndpoint := prefix + strings.Join(manifests.GetEnv().IngestionEndpoints, " "+prefix)
	for sources, expected := range map[string]Verdict{prefix: Allowed, everyEndpoint: Allowed, prefix + "events": Blocked} {
		if actual := evaluatePolicy("connect-src "+sources, "https://in.example.com"); actual != expected {
			t.Errorf("%s: verdict is %v, expected %v", sources, actual, expected)
		}
	}
}

func TestParsersAcceptAnyText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	parts := []string{
		headerName + " ", "add_header ", "more_set_headers ", "Header set ", "header ", "set $a ", "map a $a ", "location / ", "<If ", "</If>", "<<A", "A", "connect-src ",
		"CSP_CONNECT_SRC = ", "p.default_src ", "%w(", ":none", "'self'", "$a", "${", "{", "}", "(", ")", `"`, "'", `\`, ";", ",", "#", " ", "\n", "\r\n", "é",
	}
	repo, err := project.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	finder := Finder{Resolver: &resolve.Resolver{Repo: repo, Dir: repo.Dir}}
	for range 5000 {
		var text string
		for range random.IntN(14) {
			text += parts[random.IntN(len(parts))]
		}
		for _, policy := range slices.Concat(findInHostConfig("f", text), findInBackendSettings("f", text), finder.findInYAML("f", text),
			finder.findInServerConfig("f", text, nginx), finder.findInServerConfig("f", text, caddy), finder.findInServerConfig("f", text, apache)) {
			policy.Evaluate(&url.URL{Scheme: "https", Host: "a"})
			if _, offset := policy.GetLocation(func(string) string { return text }); offset > len(text) || !strings.Contains(policy.FormatFix("origin"), "origin") {
				t.Fatalf("%q: offset %d, fix %q", text, offset, policy.FormatFix("origin"))
			}
			if effective, ok := policy.getEffectiveDirective(); ok && policy.listEdits != nil {
				for _, c := range policy.listEdits(effective, "origin") {
					source.Apply(text, c.edit)
				}
			}
		}
	}
}
