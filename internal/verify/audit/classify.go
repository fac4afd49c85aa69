package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/internal/verify/ingest"
)

// valueSource is where a searched value comes from.
type valueSource int

const (
	sourcePage valueSource = iota // a pattern or a listed private value
	sourceTyped
	sourceEditable
	sourceURL
	sourceHiddenInput
)

// searchedValue is a value that must not be sent.
type searchedValue struct {
	text        string
	description string
	source      valueSource
	selector    string // of the field that it was typed into
}

// occurrence is one private value in one request.
type occurrence struct {
	kind    Kind
	request *ingest.Request
	// selector is of the element that sent the value or, for other sinks, of the field that it was typed into.
	selector string
	// cause distinguishes the leaks of one kind that have no element.
	cause      string
	detail     string
	isMaskable bool // a private selector removes it
}

var patternDescriptions = map[ingest.Pattern]string{ingest.EmailPattern: "an email address", ingest.CardPattern: "a card number", ingest.TokenPattern: "a token"}

// findOccurrences returns the private values in the requests of one tab.
func findOccurrences(requests []ingest.Request, values []searchedValue) []occurrence {
	var texts []string
	for _, value := range values {
		texts = append(texts, value.text)
	}
	detector := ingest.NewDetector(texts...)
	detector.MatchesPatterns = true
	var occurrences []occurrence
	ingest.WalkFields(requests, func(field ingest.Field) {
		if kind, detail := classifyUnmaskedField(field); kind != "" && !isInDevOverlay(field.Element) {
			occurrences = append(occurrences, occurrence{kind: kind, request: field.Request, selector: buildSelector(field.Element, detector.IsPrivate), detail: detail, isMaskable: true})
		}
	})
	leaks := detector.FindLeaks(requests)
	for _, leak := range leaks {
		value := searchedValue{description: patternDescriptions[leak.Pattern]}
		if leak.Pattern == "" {
			value = values[leak.ValueIndex]
		}
		if kind, _ := classifyUnmaskedField(leak.Field); kind != "" || isInDevOverlay(leak.Element) || isDerivedFromTitle(leak, leaks) || isEmailCanary(leak, leaks, values) {
			continue
		}
		// A hidden ID that the page also shows, or has in its URL, is not a secret.
		if found := classifyLeak(leak, value, detector.IsPrivate); value.source != sourceHiddenInput || found.kind == Console || found.kind == EventProperty {
			occurrences = append(occurrences, found)
		}
	}
	return occurrences
}

// isInDevOverlay reports whether element belongs to a dev server's overlay, which repeats console messages and is absent in production.
func isInDevOverlay(element *ingest.Element) bool {
	overlayTags := []string{"nextjs-portal", "vite-error-overlay", "astro-dev-toolbar", "nuxt-error-overlay"}
	return element != nil && (slices.Contains(overlayTags, element.Tag) || isInDevOverlay(element.Parent))
}

// isDerivedFromTitle reports whether leak is the copy of the document's title that the SDK adds to each event.
func isDerivedFromTitle(leak ingest.Leak, leaks []ingest.Leak) bool {
	return strings.HasSuffix(leak.JSONPath, ".title") && leak.Element == nil &&
		slices.ContainsFunc(leaks, func(other ingest.Leak) bool {
			return other.Match == leak.Match && other.Element != nil && other.Element.Tag == "title"
		})
}

// isEmailCanary reports whether leak is the pattern match of a canary, which has its own leak.
func isEmailCanary(leak ingest.Leak, leaks []ingest.Leak, values []searchedValue) bool {
	return leak.Pattern == ingest.EmailPattern && slices.ContainsFunc(leaks, func(other ingest.Leak) bool {
		return other.Pattern == "" && other.Text == leak.Text && values[other.ValueIndex].source == sourceTyped && strings.Contains(values[other.ValueIndex].text, "@")
	})
}

var compileSecretNamePattern = textsearch.CompileLazily(`(?i)token|secret|password|[cx]srf$`)

// classifyUnmaskedField returns a kind if the field is private by its position alone, whatever its value.
func classifyUnmaskedField(field ingest.Field) (kind Kind, detail string) {
	const minTokenLength = 16
	if field.Element == nil || strings.Trim(field.Text, "* \t\r\n") == "" {
		return "", ""
	}
	switch inputType := strings.ToLower(field.Element.Attributes["type"]); {
	case field.Sink == ingest.SinkInputValue && inputType == "hidden":
		return HiddenInput, "the value of a hidden input"
	case field.Sink == ingest.SinkInputValue && field.Element.Tag != "select" && !slices.Contains([]string{"checkbox", "radio", "submit", "button", "reset", "image", "range", "color"}, inputType):
		return TypedValue, fieldValueDetail
	case field.Sink != ingest.SinkAttribute || field.Text == field.Attribute || len(field.Text) < minTokenLength || strings.ContainsAny(field.Text, " *"):
		return "", ""
	case field.Element.Tag == "meta" && field.Attribute == "content" && compileSecretNamePattern().MatchString(field.Element.Attributes["name"]),
		strings.HasPrefix(field.Attribute, "data-") && compileSecretNamePattern().MatchString(field.Attribute):
		return Attribute, "a token in an attribute"
	}
	return "", ""
}

func classifyLeak(leak ingest.Leak, value searchedValue, isPrivate func(string) bool) occurrence {
	found := occurrence{request: leak.Request, selector: value.selector, detail: value.description}
	isPageURL := value.source == sourceURL && (leak.Element == nil || strings.Contains(leak.Text, canaryParameter))
	switch {
	case isPageURL:
		found.kind = URL
	case leak.Element != nil:
		found.kind, found.selector, found.isMaskable = classifyElementLeak(leak, value), buildSelector(leak.Element, isPrivate), true
		if leak.Sink == ingest.SinkAttribute && !isPrivate(leak.Attribute) {
			found.detail += " in the " + leak.Attribute + " attribute"
		} else if value.selector != "" && value.selector != found.selector {
			found.detail += " from " + value.selector
		}
	case leak.Sink == ingest.SinkURL && leak.Request.Endpoint == "network":
		found.kind, found.cause, found.detail = URL, failedRequestCause, found.detail+" in the URL of a failed request"
	case leak.Sink == ingest.SinkURL || strings.HasSuffix(leak.JSONPath, ".href"):
		found.kind, found.cause, found.detail = URL, value.description, found.detail+" in a URL"
	case leak.Sink == ingest.SinkConsole:
		found.kind, found.cause, found.detail = Console, value.description, found.detail+" in a console warning or error"
	case leak.Sink == ingest.SinkText:
		found.kind = classifyElementLeak(leak, value)
	default:
		eventName := strings.Join(leak.Request.EventNames, ", ")
		if isPrivate(eventName) {
			eventName = "a custom event"
		}
		found.kind, found.cause = EventProperty, strings.TrimPrefix(leak.JSONPath, "body.")+" of "+eventName
		found.detail += " in " + cmp.Or(found.cause, "an event")
	}
	return found
}

const (
	failedRequestCause = "failed request"
	fieldValueDetail   = "the value of a field"
)

func classifyElementLeak(leak ingest.Leak, value searchedValue) Kind {
	isEditable := value.source == sourceEditable
	for element := leak.Element; element != nil; element = element.Parent {
		editable, isSet := element.Attributes["contenteditable"]
		isEditable = isEditable || isSet && editable != "false"
	}
	switch {
	case value.source == sourceTyped:
		return TypedValue
	case value.source == sourceURL:
		return URL
	case leak.Sink != ingest.SinkText && leak.Sink != ingest.SinkJoinedText:
		return Attribute
	case isEditable:
		return EditableText
	}
	return PageText
}
