package browser

import (
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// Script is JavaScript source that declares functions.
type Script string

//go:embed page.js
var pageScript Script

// FormatCall returns an expression that calls one function of s and defines no global. The arguments are passed as JSON.
func (s Script) FormatCall(function string, arguments ...any) string {
	encoded, _ := json.Marshal(arguments) // the callers pass plain data
	return fmt.Sprintf("(() => {%s\nreturn %s.apply(this, %s)})()", s, function, encoded)
}

// Evaluate returns the value of a JavaScript expression in the top frame. It awaits a promise.
func (p *Page) Evaluate[T any](expression string) (T, error) {
	return RunAction(p, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// addInitScript runs source in each new document, before the document's own scripts.
func (p *Page) addInitScript(source string) error {
	return p.send(page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
}
