package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/verify/harness"
	"github.com/example/hbwizard/internal/verify/ingest"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func parseURL(t *testing.T, text string) *url.URL {
	t.Helper()
	parsed, err := url.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// parseElements builds a chain, outermost first, from descriptions such as "p class=a,b id=c".
func parseElements(descriptions ...string) (element *ingest.Element) {
	for _, description := range descriptions {
		fields := strings.Fields(description)
		element = &ingest.Element{Parent: element, Tag: fields[0], Attributes: map[string]string{}, IsShadowChild: slices.Contains(fields, "shadow")}
		for _, field := range fields[1:] {
			name, value, _ := strings.Cut(field, "=")
			element.Attributes[name] = strings.ReplaceAll(value, ",", " ")
		}
	}
	return element
}

func TestBuildSelectorUsesOnlyStablePublicNames(t *testing.T) {
	isPrivate := ingest.NewDetector("Ada Lovelace").IsPrivate
	for expected, element := range map[string]*ingest.Element{
		"#email":                             parseElements("body", "p id=email"),
		"#team > li.member > b":              parseElements("ul id=team", "li id=member-4711 class=member,is-active", "b id=ada-lovelace"),
		"body > div > span.name":             parseElements("body class=dark", "div class=Card_root__x8Yz1,css-abc,md:flex", "span class=svelte-qzkx,name"),
		`input[name="user[email]"]`:          parseElements("form", "input name=user[email]"),
		`meta[name="csrf-token"]`:            parseElements("head", "meta name=csrf-token"),
		"body > input":                       parseElements("body", `input name=a"]`),
		"#sidebar > user-card":               parseElements("nav id=sidebar", "user-card", "div shadow", "p id=inner"),
		"section > article > div > p.a.bold": parseElements("main id=far", "section", "article", "div", "p class=a,bold,c"),
	} {
		if actual := buildSelector(element, isPrivate); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestFrontierSkipsUnsafeLinksAndSpreadsVisits(t *testing.T) {
	f := frontier{origin: parseURL(t, "http://shop.test")}
	for _, found := range []link{
		{URL: "/p/1"}, {URL: "/p/2"}, {URL: "/p/1?color=red#reviews"}, {URL: "/about/"}, {URL: "/about"}, {URL: "/#/cart"}, {URL: "/terms.PDF"}, {URL: "//other.test/x"},
		{URL: "/auth/signout"}, {URL: "/bye"}, {URL: "/bye", Label: "Log out"}, {URL: "/orders/1", HasMethod: true}, {URL: "/help", Label: "How to cancel an order that has shipped"},
	} {
		found.URL = f.origin.ResolveReference(parseURL(t, found.URL)).String()
		f.add(found)
	}
	var visited, skipped []string
	for len(f.pending) > 0 {
		visited = append(visited, getRoute(f.takeNext()))
	}
	for _, pageURL := range f.stateChanging {
		skipped = append(skipped, pageURL.Path)
	}
	if actual, expected := fmt.Sprint(visited, skipped), "[/p/1 /about /#/cart /help /p/2] [/auth/signout /bye /orders/1]"; actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

// newVisit has one snapshot of a body with the given serialized children, followed by other requests.
func newVisit(t *testing.T, pageURL, children string, endpointsAndBodies ...string) visit {
	v := visit{requestedURL: parseURL(t, pageURL), finalURL: parseURL(t, pageURL), isRecorded: true, urlCanary: "canaryqwertyui"}
	snapshot := `{"events":[{"type":2,"data":{"node":{"id":1,"type":2,"tagName":"body","attributes":{},"childNodes":[` + children + `]}}}]}`
	for pair := range slices.Chunk(append([]string{"events", snapshot}, endpointsAndBodies...), 2) {
		request := ingest.Decode("/api/ingestion/"+pair[0], "", []byte(pair[1]))
		request.PageURL = pageURL
		v.requests = append(v.requests, request)
	}
	return v
}

func formatNode(tag, attributes, text string) string {
	return fmt.Sprintf(`{"id":2,"type":2,"tagName":%q,"attributes":{%s},"childNodes":[{"id":3,"type":3,"textContent":%q}]}`, tag, attributes, text)
}

func newTestReport(module *trace.GeneratedModule, privateValues ...string) *reportBuilder {
	return newReportBuilder(&harness.Harness{Repo: &project.Repo{Tree: &vfs.Tree{}}, Module: module}, privateValues, nil)
}

func TestReportHasOneRowPerCauseAndNoPrivateValue(t *testing.T) {
	report := newTestReport(&trace.GeneratedModule{}, "Ada Lovelace")
	header := formatNode("b", `"id":"user"`, "Ada Lovelace")
	report.addVisit(newVisit(t, "http://shop.test/users/ada-lovelace", header+","+formatNode("title", "", "Ada Lovelace"),
		"customEvent", `{"eventName":"ada@example.com paid","eventProperties":{"title":"Ada Lovelace"}}`))
	report.addVisit(newVisit(t, "http://shop.test/reset/a1b2c3d4e5?token=secret", strings.Join([]string{
		header, formatNode("input", `"type":"hidden","name":"next","value":"***"`, ""), formatNode("input", `"type":"radio","value":"red"`, ""),
		formatNode("meta", `"name":"csrf-token","content":"0f8e7d6c5b4a39281706"`, ""), formatNode("style", "", "a{content:'ada@example.com'}"),
		formatNode("nextjs-portal", "", "ada@example.com"), formatNode("a", `"href":"http://shop.test/?hb_audit=canaryqwertyui#top"`, ""),
	}, ","), "network", `{"url":"/api?email=ada%40example.com"}`))
	result := report.buildResult(consentResult{})
	var actual []string
	for _, leak := range result.Leaks {
		actual = append(actual, fmt.Sprint(leak.Kind, " ", leak.Selector, " ", leak.Pages, " ", leak.IsFixable))
	}
	expected := []string{
		`attribute meta[name="csrf-token"] [/reset/[redacted]] true`, "event-property  [/users/[redacted]] false",
		"page-text #user [/reset/[redacted] /users/[redacted]] true", "page-text title [/users/[redacted]] true",
		"url  [/reset/[redacted]] false", "url  [/reset/[redacted]] false",
	}
	if !slices.Equal(actual, expected) || result.Status != finding.Failed {
		t.Errorf("got      %q\nexpected %q", actual, expected)
	}
	encoded, _ := json.Marshal([]any{result, result.BuildSARIF()})
	output := strings.ToLower(string(encoded) + result.FormatLeaks() + result.FormatSummary())
	for _, private := range []string{"lovelace", "example.com", "a1b2c3", "0f8e7d", "secret"} {
		if strings.Contains(output, private) {
			t.Errorf("the output contains %q: %s", private, output)
		}
	}
}

func TestAuditWithoutARecordingFails(t *testing.T) {
	report, v := newTestReport(nil), newVisit(t, "http://shop.test/", "")
	v.isRecorded = false
	report.addVisit(v)
	result := report.buildResult(consentResult{})
	if encoded, _ := json.Marshal(result.BuildSARIF()); result.Status != finding.Failed || !strings.Contains(string(encoded), `"ruleId":"nothing-audited"`) {
		t.Errorf("got %+v", result)
	}
}

func TestLoadFilesReadsValuesAsEditorsSaveThem(t *testing.T) {
	random, file := rand.New(rand.NewPCG(1, 2)), filepath.Join(t.TempDir(), "private.txt")
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	for range 200 {
		text, newline := pick("", "\ufeff"), pick("\n", "\r\n")
		var expected []string
		for range 1 + random.IntN(4) {
			value := pick("Zoë Müller", "#hash-password", "555 0100")
			text, expected = text+pick("", newline, "# a comment"+newline)+pick("", " \t")+value+newline, append(expected, value)
		}
		data := []byte(text)
		if random.IntN(3) == 0 {
			data, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(strings.TrimPrefix(text, "\ufeff")))
		}
		var options Options
		if err := errors.Join(os.WriteFile(file, data, 0o600), options.LoadFiles(file, "")); err != nil || !slices.Equal(options.PrivateValues, expected) {
			t.Fatalf("%q gives %q, %v", data, options.PrivateValues, err)
		}
	}
}

func TestLoadFilesNamesTheProblemWithoutQuotingTheFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "private.txt")
	for text, expected := range map[string]string{"Okonkwo\nZq\n": "line 2", "# nothing\n": "0 values", "Okonkwo\x00": "not UTF-8"} {
		err := errors.Join(os.WriteFile(file, []byte(text), 0o600), new(Options).LoadFiles(file, ""))
		if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "Okonkwo") || strings.Contains(err.Error(), "Zq") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
