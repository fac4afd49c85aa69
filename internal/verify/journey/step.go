package journey

import (
	"cmp"
	"net/url"
	"strings"
)

// FirstControl is the selector that the built-in journey clicks.
const FirstControl = `button:enabled, [role=button], input[type=submit]:enabled, a[href^="/"]:not([href^="//"])`

// Step is one action and its expected result.
type Step struct {
	Label    string `json:"label,omitempty" max:"120"`
	Action   string `json:"action" enum:"goto click fill press scroll wait"`
	Path     string `json:"path,omitempty" jsonschema:"For goto: a path in the app."`
	Selector string `json:"selector,omitempty" jsonschema:"For click and fill: CSS. The first visible match is used."`
	Value    string `json:"value,omitempty" jsonschema:"For fill: synthetic text, or the option to choose."`
	ValueEnv string `json:"valueEnv,omitempty" jsonschema:"For fill: the name of a variable that contains the text, which is private."`
	Private  bool   `json:"private,omitempty" jsonschema:"For fill: fail the lane if the SDK sends this value."`
	Key      string `json:"key,omitempty" jsonschema:"For press." enum:"Enter Tab Escape Space Backspace ArrowUp ArrowDown ArrowLeft ArrowRight"`
	Toward   string `json:"toward,omitempty" jsonschema:"For scroll. By default, down." enum:"up down"`
	Expect   Expect `json:"expect,omitzero" jsonschema:"All of these must be met."`
}

// Expect is a set of conditions that must all be met.
type Expect struct {
	Text            string `json:"text,omitempty" jsonschema:"The page shows this text."`
	SelectorVisible string `json:"selectorVisible,omitempty" jsonschema:"Something visible matches this CSS."`
	URLIncludes     string `json:"urlIncludes,omitempty" jsonschema:"The URL, with its query and fragment, contains this."`
	StateChanged    bool   `json:"stateChanged,omitempty" jsonschema:"The URL or the visible text changed."`
	SDKEvent        string `json:"sdkEvent,omitempty" jsonschema:"The SDK sent this custom event, or $recording, $identify, $log or $network."`
}

// GetTitle returns the step's label, else a description of its action. It never contains a typed value.
func (s Step) GetTitle() string {
	verb := map[string]string{"goto": "Open", "click": "Click", "fill": "Fill", "press": "Press", "scroll": "Scroll", "wait": "Wait for"}[s.Action]
	object := map[string]string{"goto": "the app", "scroll": "down", "wait": "the page"}[s.Action]
	page, _, _ := strings.Cut(s.Path, "?")
	return cmp.Or(s.Label, verb+" "+cmp.Or(page, s.Selector, s.Key, s.Toward, object))
}

// RedactURL returns a page's URL without its query, which may contain tokens. It keeps a fragment only if that is a route.
func RedactURL(pageURL string) string {
	parsed, err := url.Parse(pageURL)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "http") {
		return ""
	}
	redacted := parsed.Scheme + "://" + parsed.Host + parsed.EscapedPath()
	if parsed.RawQuery != "" {
		redacted += "?…"
	}
	if route, _, _ := strings.Cut(parsed.Fragment, "?"); strings.HasPrefix(route, "/") {
		redacted += "#" + route
	}
	return redacted
}
