package ingest

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func newRequest(endpoint, body string) Request {
	return Decode("http://localhost:8000/api/ingestion/"+endpoint, "", []byte(body))
}

func TestDecodeReadsKeyAndEventNames(t *testing.T) {
	for _, c := range []struct{ endpoint, authorization, body, expected string }{
		{"events", "Bearer k1", `{"events":[{"type":4},{"type":2}]}`, "k1 [$recording] true"},
		{"events", "", `{"apiKey":"k2","events":[{"type":3}]}`, "k2 [$recording] false"},
		{"events?retry=1", "", `not JSON`, " [$recording] false"},
		{"customEvent", "", `{"eventName":"paid"}`, " [paid] false"},
		{"customEvent/batch", "", `{"events":[{"eventName":"a"},{"eventName":"b"}]}`, " [a b] false"},
		{"user/auth", "", `{}`, " [$identify] false"},
		{"network", "", `{}`, " [$network] false"},
	} {
		request := Decode("https://ingest.test/hb/api/ingestion/"+c.endpoint, c.authorization, []byte(c.body))
		if actual := fmt.Sprint(request.Key, " ", request.EventNames, " ", request.HasSnapshot); actual != c.expected || request.BaseURL != "https://ingest.test/hb" {
			t.Errorf("%s: got %q at %s, expected %q", c.endpoint, actual, request.BaseURL, c.expected)
		}
	}
}

func TestConfigListsTheProjectsIngestionHost(t *testing.T) {
	config := Config{URLs: []string{"https://ingest.shop.test/hb", "http://localhost:8000", "/proxy", "https://app.shop.test"}}
	if actual, expected := config.ListHosts("https://app.shop.test/"), []string{"ingest.humanbehavior.co", "ingest.shop.test"}; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

func TestDetectorMatchesReformattedValuesButNotNearMisses(t *testing.T) {
	for _, c := range []struct {
		value, text string
		expected    bool
	}{
		{"4242424242424242", "Card: 4242 4242 4242 4242", true},
		{"4242 4242 4242 4242", "4242-4242-4242-4242", true},
		{"4242424242424242", "**** **** **** 4242", false},
		{"5550100199", "call (555) 010-0199", true},
		{"Ann Lee", "ANN\u00a0LEE", true},
		{"Ann Lee", "/users/ann-lee", true},
		{"Ann Lee", "Joann, Leeds", false},
		{"Zoë Müller", "ZOË MÜLLER", true},
		{"482913", "code=482913&", true},
		{"482913", "1748291300000", false},
		{"737", "cvc=737", true},
		{"737", `{"cvc":737}`, true},
		{"737", "NzM3", true},
		{"737", "0.737", false},
		{"737", "width: 737px", false},
		{"p@$$ !#1", "x=p%40%24%24+%21%231", true},
		{"p@$$ !#1", "p1", false},
		{"ab", "ab", false},
		{"Ada@Example.com", fmt.Sprintf("/avatar/%x", md5.Sum([]byte("ada@example.com"))), true},
		{"hunter2!", fmt.Sprintf("%X", sha1.Sum([]byte("hunter2!"))), true},
		{"hunter2!", base64.URLEncoding.EncodeToString(new(sha256.Sum256([]byte("hunter2!")))[:]), true},
		{"hunter2!", fmt.Sprintf("%x", sha256.Sum256([]byte("hunter3!"))), false},
	} {
		if actual := NewDetector(c.value).IsPrivate(c.text); actual != c.expected {
			t.Errorf("value %q in %q: got %v", c.value, c.text, actual)
		}
	}
}

func TestDetectorReversesAnyThreeEncodingsAtAnyOffset(t *testing.T) {
	escapeEach := func(format string) func(string) string {
		return func(text string) (encoded string) {
			for _, r := range text {
				encoded += fmt.Sprintf(format, r)
			}
			return encoded
		}
	}
	encoders := []func(string) string{
		url.QueryEscape, url.PathEscape, html.EscapeString, escapeEach("&#%d;"), escapeEach(`\u%04x`),
		func(text string) string { encoded, _ := json.Marshal(text); return string(encoded) },
		func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
		func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) },
	}
	random := rand.New(rand.NewPCG(1, 14))
	generateText := func(alphabet string, length int) (text string) {
		runes := []rune(alphabet)
		for range length {
			text += string(runes[random.IntN(len(runes))])
		}
		return text
	}
	for range 3000 {
		value := "k" + generateText(`abcXYZ0189 &"<>/é?`, 6) + generateText("defUVW2345", 12)
		text := value
		for range 1 + random.IntN(maxEncodingDepth) {
			text = encoders[random.IntN(len(encoders))](generateText("ghQ7:", random.IntN(5)) + text + generateText("ghQ7:", random.IntN(5)))
		}
		text = generateText("ghQ7:", random.IntN(5)) + text
		if !NewDetector(value).IsPrivate(text) {
			t.Fatalf("%q was not found in %q", value, text)
		}
		if otherValue := value + "9z"; NewDetector(otherValue).IsPrivate(text) {
			t.Fatalf("%q was found in %q", otherValue, text)
		}
	}
}

func TestPatternsMatchPrivateFormatsOnly(t *testing.T) {
	detector := NewDetector()
	detector.MatchesPatterns = true
	for text, expected := range map[string]bool{
		"Signed in as ada@example.com.": true, "/invite/ada%40example.com": true, "4242 4242 4242 4242": true, "Amex 3782-822463-10005.": true,
		"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NSJ9.c2ln": true,
		"logo@2x.png": false, "vue@3.5.0": false, "support@shop.test": false, "https://abc@o1.errors.test/2": false, "hb_test_0123456789abcdef": false,
		"4242 4242 4242 4241": false, "1799400000006": false, "0.4242424242424242": false, "94242424242424242": false,
	} {
		if detector.IsPrivate(text) != expected {
			t.Errorf("%q: expected %v", text, expected)
		}
	}
}

func TestFindLeaksLocatesEachSink(t *testing.T) {
	requests := []Request{
		newRequest("events", `{"events":[{"type":4,"data":{"href":"http://localhost/?q=Noor+Haddad"}},{"type":2,"data":{"node":{"type":0,"id":1,"childNodes":[
			{"type":2,"id":2,"tagName":"main","attributes":{},"childNodes":[
				{"type":2,"id":3,"tagName":"p","attributes":{"title":"Noor Haddad"},"childNodes":[{"type":3,"id":4,"textContent":"-"}]},
				{"type":2,"id":5,"tagName":"input","attributes":{"type":"hidden","value":"Noor Haddad"},"childNodes":[]},
				{"type":2,"id":6,"tagName":"h2","attributes":{},"childNodes":[{"type":3,"id":7,"textContent":"Noor"},{"type":3,"id":8,"textContent":"Haddad"}]}]}]}}}]}`),
		newRequest("events", `{"events":[{"type":3,"data":{"source":0,"texts":[{"id":4,"value":"Noor Haddad"}],"attributes":[{"id":6,"attributes":{"data-name":"noor-haddad"}}],
			"adds":[{"parentId":2,"node":{"type":2,"id":9,"tagName":"b","attributes":{},"childNodes":[]}},{"parentId":9,"node":{"type":3,"id":10,"textContent":"Noor Haddad"}}]}},
			{"type":3,"data":{"source":5,"id":5,"text":"Noor Haddad"}}]}`),
		newRequest("logs", `{"message":"no user Noor Haddad"}`),
		newRequest("customEvent", `{"eventProperties":{"Noor Haddad":true,"pin":48291377}}`),
		newRequest("user", `Noor Haddad`),
	}
	var actual []string
	for _, leak := range NewDetector("Noor Haddad", "48291377").FindLeaks(requests) {
		location := leak.JSONPath
		if leak.Element != nil {
			location = strings.TrimSpace(leak.Element.Parent.Tag + ">" + leak.Element.Tag + " " + leak.Attribute)
		}
		actual = append(actual, fmt.Sprint(leak.Sink, " ", location))
	}
	format := func(sink Sink, location string) string { return fmt.Sprint(sink, " ", location) }
	expected := []string{
		format(SinkURL, "body.events[].data.href"), format(SinkAttribute, "main>p title"), format(SinkInputValue, "main>input"), format(SinkJoinedText, "main>h2"),
		format(SinkText, "main>b"), format(SinkAttribute, "main>h2 data-name"), format(SinkText, "main>p"), format(SinkInputValue, "main>input"),
		format(SinkConsole, "body.message"), format(SinkProperty, "body.eventProperties.*"), format(SinkProperty, "body.eventProperties.pin"), format(SinkProperty, "body"),
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("got      %q\nexpected %q", actual, expected)
	}
}
