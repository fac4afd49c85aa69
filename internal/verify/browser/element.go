package browser

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// State is the URL and the visible text of a page.
type State struct {
	URL  string `json:"url"`
	Text string `json:"text"`
}

// ReadState returns the page's current State.
func (p *Page) ReadState() (State, error) {
	return p.Evaluate[State](pageScript.FormatCall("readState"))
}

// Scroll scrolls down by a number of viewport heights, or up if it is negative.
func (p *Page) Scroll(screens float64) error {
	_, err := p.call(runtime.Evaluate, runtime.EvaluateParams{Expression: pageScript.FormatCall("scrollScreens", screens)})
	return err
}

// Press presses a named key, such as Enter.
func (p *Page) Press(name string) error {
	key, ok := map[string]string{
		"Enter": kb.Enter, "Tab": kb.Tab, "Escape": kb.Escape, "Space": " ", "Backspace": kb.Backspace,
		"ArrowUp": kb.ArrowUp, "ArrowDown": kb.ArrowDown, "ArrowLeft": kb.ArrowLeft, "ArrowRight": kb.ArrowRight,
	}[name]
	if !ok {
		return fmt.Errorf("the key %q is not supported", name)
	}
	_, err := RunAction(p, chromedp.KeyEvent(key))
	return err
}

// Element is an element of the current document.
type Element struct {
	page *Page
	id   runtime.RemoteObjectID
}

// ErrSelector is the error for a selector with invalid syntax, which a retry cannot fix.
var ErrSelector = errors.New("it is not a valid CSS selector")

// Find returns the first visible element that matches a CSS selector.
func (p *Page) Find(selector string) (Element, error) {
	found, err := p.call(runtime.Evaluate, runtime.EvaluateParams{Expression: pageScript.FormatCall("findFirstVisible", selector)})
	switch {
	case err != nil:
		return Element{}, err
	case found.ExceptionDetails != nil:
		return Element{}, ErrSelector
	case found.Result.ObjectID == "":
		return Element{}, errors.New("nothing visible matches it")
	}
	return Element{p, found.Result.ObjectID}, nil
}

// Resolve returns the element that has a reference in the page's Outline.
func (p *Page) Resolve(reference int64) (Element, error) {
	found, err := p.call(dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: cdp.BackendNodeID(reference)})
	if err != nil {
		return Element{}, errors.New("it is no longer on the page")
	}
	return Element{p, found.Object.ObjectID}, nil
}

// callMethod calls a function of page.js with the element as `this`.
func (e Element) callMethod(result any, function string, arguments ...any) error {
	reply, err := e.page.call(runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		ObjectID: e.id, ReturnByValue: new(true), FunctionDeclaration: "function () { return " + pageScript.FormatCall(function, arguments...) + " }",
	})
	if err != nil {
		return err
	}
	if thrown := reply.ExceptionDetails; thrown != nil {
		return errors.New(strings.TrimSpace(getFirstLine(describeObject(thrown.Exception))))
	}
	return json.Unmarshal(reply.Result.Value, result)
}

// ClickPoint is a position in the viewport, with the viewport's size.
type ClickPoint struct{ X, Y, Width, Height float64 }

// GetClickPoint scrolls to the element, and returns an error if a user could not click it.
func (e Element) GetClickPoint() (point ClickPoint, err error) {
	err = e.callMethod(&point, "getClickPoint")
	return point, err
}

// IsInside reports whether the element or an ancestor matches any of the selectors.
func (e Element) IsInside(selectors []string) (inside bool, err error) {
	err = e.callMethod(&inside, "isInside", selectors)
	return inside, err
}

// Fill replaces the value of a field.
func (e Element) Fill(value string) error {
	var needsTyping bool
	if err := e.callMethod(&needsTyping, "prepareField", value); err != nil || !needsTyping {
		return err
	}
	if value == "" {
		return e.page.Press("Backspace")
	}
	_, err := e.page.call(input.InsertText, input.InsertTextParams{Text: value})
	return err
}

// Click clicks a point, or taps it on a phone.
func (p *Page) Click(point ClickPoint) error {
	action := chromedp.MouseClickXY(point.X, point.Y)
	if p.options.Device.IsPhone {
		action = chromedp.TapXY(point.X, point.Y)
	}
	_, err := RunAction(p, action)
	return err
}
