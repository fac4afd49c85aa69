package harness

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/analysis/consent"
	"github.com/example/hbwizard/internal/verify/browser"
)

// ConsentButton is a button of a consent banner.
type ConsentButton struct {
	selector string
	// flag is the option that set selector, or "" if it is that of the known managers.
	flag string
}

// GetAcceptButton returns the button that grants consent.
func (h *Harness) GetAcceptButton() ConsentButton {
	return newConsentButton("--consent-selector", h.ConsentSelector, func(manager *consent.Manager) string { return manager.AcceptSelector })
}

// NewRejectButton returns the button that refuses consent: the match of selector or, if that is empty, a known manager's.
func NewRejectButton(selector string) ConsentButton {
	return newConsentButton("--reject-selector", selector, func(manager *consent.Manager) string { return manager.RejectSelector })
}

func newConsentButton(flag, selector string, getKnownSelector func(*consent.Manager) string) ConsentButton {
	if selector != "" {
		return ConsentButton{selector, flag}
	}
	var selectors []string
	for _, manager := range consent.ListManagers() {
		if known := getKnownSelector(manager); known != "" {
			selectors = append(selectors, known)
		}
	}
	return ConsentButton{selector: strings.Join(selectors, ", ")}
}

// Validate returns an error if the user's selector has invalid syntax.
func (b ConsentButton) Validate(page *browser.Page) error {
	if b.flag == "" {
		return nil
	}
	if _, err := page.Find(b.selector); errors.Is(err, browser.ErrSelector) {
		return fmt.Errorf("%s %q is not a valid CSS selector", b.flag, b.selector)
	}
	return nil
}

// IsVisible reports whether the page shows the button.
func (b ConsentButton) IsVisible(page *browser.Page) bool {
	_, err := page.Find(b.selector)
	return err == nil
}

// Click clicks the button if it is visible and not covered, and waits for the page to react.
// A click before hydration, or during an animation, has no effect, so callers retry while the button is visible.
func (b ConsentButton) Click(ctx context.Context, page *browser.Page) (isClicked bool) {
	element, err := page.Find(b.selector)
	if err != nil {
		return false
	}
	point, err := element.GetClickPoint()
	if err != nil {
		return false
	}
	if b.flag != "" { // the user named this button, and the app may store the choice on its server
		page.SetReadOnly(false)
		defer page.SetReadOnly(true)
	}
	err = page.Click(point)
	page.WaitUntilIdle(ctx, 100*time.Millisecond)
	return err == nil
}
