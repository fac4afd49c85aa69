package htmlpage_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/syntax/htmlpage"
)

const element = `<script src="/a.js"></script>`

func TestAddScriptFollowsTheLanguageAndTheLayout(t *testing.T) {
	for _, testCase := range []struct{ name, expected string }{
		{"a.html", "<head>\n  <title>a</title>\n«  " + element + "\n»</head>\n"},
		{"a.html", "<HEAD>\r\n\t<TITLE>a</TITLE>\r\n\r\n«\t" + element + "\r\n»</HEAD >\r\n"},
		{"a.html", "<head><title>a</title>«" + element + "»</head>"},
		{"a.html", "<head>\n  <style>\n    a {}\n  </style>\n  {% block head %}\n    {% endblock %}\n«  " + element + "\n»</head>"},
		{"a.html", "<!-- </head> --><script>write('</head>')</script>{# </head> #}{{-- </head> --}}<%# </head> %>«" + element + "»</head>"},
		{"a.html", "<!doctype html>\n<title>a</title>«" + element + "»\n<h1>a</h1>\n"},
		{"a.html", "<!doctype html>\n«" + element + "\n»<body>\n"},
		{"a.html", "<h1>a</h1>\n«" + element + "\n»"},
		{"a.html", "<h1>a</h1>«\n" + element + "»"},
		{"a.html", "«" + element + "\n»"},
		{"a.pug", "html\n  head\n    title a\n    script.\n      run()«\n    script(src=\"/a.js\")»\n\n  body\n    header\n"},
		{"a.html.haml", "%html\r\n  %head«\r\n    %script(src=\"/a.js\")»\r\n  %body\r\n"},
		{"a.html.slim", "head\n\ttitle a«\n\tscript(src=\"/a.js\")»"},
	} {
		before, rest, _ := strings.Cut(testCase.expected, "«")
		added, after, _ := strings.Cut(rest, "»")
		actual := htmlpage.AddScript(testCase.name, before+after, htmlpage.Script{URL: "/a.js"})
		if actual != before+added+after {
			t.Errorf("the result is %q, expected %q", actual, testCase.expected)
		}
		if restored := htmlpage.RemoveScripts(testCase.name, actual, "a.js", "", ""); restored != before+after {
			t.Errorf("the removal from %q gives %q", actual, restored)
		}
	}
}

func TestFindScriptsIgnoresCommentsAndInlineCode(t *testing.T) {
	for text, expectedCount := range map[string]int{
		element: 1,
		`<SCRIPT defer SRC='{{ "a.js" | relURL }}'></SCRIPT>`:     1,
		`<script src="<%= root %>/a.js">` + "\n</script>":         1,
		"<!-- " + element + " -->":                                0,
		"{% comment %}\n" + element + "\n{% endcomment %}":        0,
		"{{/* " + element + " */}}":                               0,
		`<script>image.src = 'a.js'</script>`:                     0,
		`<script src="b.js"></script><a href="a.js">a</a>`:        0,
		`<script src="b.js"></script>` + element + "\n" + element: 2,
	} {
		if tags := htmlpage.FindScripts("a.html", text, "a.js"); len(tags) != expectedCount {
			t.Errorf("%s has the tags %v, expected %d", text, tags, expectedCount)
		}
	}
}

func TestFindNonceCopiesTheExpression(t *testing.T) {
	if nonce := htmlpage.FindNonce(`<style nonce="a"></style><script nonce="{{ request.csp_nonce }}">run()</script>`); nonce != `"{{ request.csp_nonce }}"` {
		t.Errorf("the nonce is %s", nonce)
	}
}

func TestRemoveScriptsReversesAddScript(t *testing.T) {
	parts := []string{
		"<head>", "</head>", "</HEAD>", "<body>", "<title>a</title>", "<!-- </head> -->", "<script>'</head>'</script>", `<script src="b.js"></script>`,
		"{% block a %}", "{{ a }}", "\n", "\n", "\n\n", "  ", "\t", "caf\xe9", "é",
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		var builder strings.Builder
		for range random.IntN(12) {
			builder.WriteString(parts[random.IntN(len(parts))])
		}
		text := strings.ReplaceAll(builder.String(), "\n", []string{"\n", "\r\n"}[random.IntN(2)])
		script := htmlpage.Script{URL: "{% static 'a.js' %}", Prefix: "{% block a %}", Suffix: "{% endblock %}"}
		added := htmlpage.AddScript("a.html", text, script)
		if tags := htmlpage.FindScripts("a.html", added, "a.js"); len(tags) != 1 {
			t.Fatalf("%q has %d tags", added, len(tags))
		}
		if restored := htmlpage.RemoveScripts("a.html", added, "a.js", script.Prefix, script.Suffix); restored != text {
			t.Fatalf("%q became %q, then %q", text, added, restored)
		}
	}
}
