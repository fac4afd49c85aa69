package journey

import (
	"slices"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/verify/ingest"
)

func TestDescribeLeaksReportsEncodedValuesSentAfterTyping(t *testing.T) {
	typedTime := time.Unix(100, 0)
	newRequest := func(seconds int64, endpoint, body string) ingest.Request {
		request := ingest.Decode("http://localhost/api/ingestion/"+endpoint, "", []byte(body))
		request.Time = time.Unix(seconds, 0)
		return request
	}
	actual := DescribeLeaks([]ingest.Request{
		newRequest(99, "logs", `{"message":"test card 4242424242424242"}`),
		newRequest(101, "events", `{"events":[{"type":2,"data":{"textContent":"4242 4242 4242 4242"}}]}`),
		newRequest(101, "customEvent", `{"eventName":"signed_in","eventProperties":{"header":"Basic YWRhOmh1bnRlcjIh"}}`),
		newRequest(101, "customEvent", `{"eventName":"tried hunter2!"}`),
	}, []PrivateValue{{Text: "4242424242424242", StepNumber: 2, TypedTime: typedTime}, {Text: "hunter2!", StepNumber: 3, TypedTime: typedTime}})
	expected := []string{
		"The private value typed at step 2 was sent in $recording, at body.events[].data.textContent.",
		"The private value typed at step 3 was sent in a custom event, at body.eventName.",
		"The private value typed at step 3 was sent in signed_in, at body.eventProperties.header.",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("got      %q\nexpected %q", actual, expected)
	}
}

func TestRedactURLKeepsOnlyTheRoute(t *testing.T) {
	for pageURL, expected := range map[string]string{
		"http://localhost:3000/reset?token=abc#state=1": "http://localhost:3000/reset?…",
		"https://ada:secret@shop.test/#/cart?code=1":    "https://shop.test/#/cart",
		"about:blank": "",
	} {
		if actual := RedactURL(pageURL); actual != expected {
			t.Errorf("%s: got %q, expected %q", pageURL, actual, expected)
		}
	}
}

func TestStepTitleOmitsValuesAndQueries(t *testing.T) {
	for expected, step := range map[string]Step{
		"Open /reset": {Action: "goto", Path: "/reset?token=abc"}, "Fill #card": {Action: "fill", Selector: "#card", Value: "4242"},
		"Scroll down": {Action: "scroll"}, "Pay": {Action: "click", Label: "Pay"},
	} {
		if actual := step.GetTitle(); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}
