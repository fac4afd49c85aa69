package browser

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/network"
)

// StorageState is the cookies and localStorage of a signed-in browser, in Playwright's format.
type StorageState struct {
	Cookies []struct {
		Name     string                 `json:"name"`
		Value    string                 `json:"value"`
		Domain   string                 `json:"domain"`
		Path     string                 `json:"path"`
		HTTPOnly bool                   `json:"httpOnly"`
		Secure   bool                   `json:"secure"`
		SameSite network.CookieSameSite `json:"sameSite"`
	} `json:"cookies"`
	Origins []originStorage `json:"origins"`
}

type originStorage struct {
	Origin  string `json:"origin"`
	Entries []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"localStorage"`
}

// ParseStorageState parses a file that Playwright's storageState() wrote. An error never quotes the text.
func ParseStorageState(text string) (*StorageState, error) {
	var state StorageState
	if json.Unmarshal([]byte(text), &state) != nil || state.Cookies == nil && state.Origins == nil {
		return nil, errors.New(`the file is not a JSON object with "cookies" and "origins" arrays`)
	}
	return &state, nil
}

// LoadStorageState sets the cookies now, and the localStorage of an origin when this tab first loads it.
// The entries of a loopback origin apply to any loopback port, because a dev server's port varies.
func (p *Page) LoadStorageState(state *StorageState) error {
	for _, cookie := range state.Cookies {
		if err := p.send(network.SetCookies, network.SetCookiesParams{Cookies: []*network.CookieParam{{
			Name: cookie.Name, Value: cookie.Value, Domain: cookie.Domain, Path: cookie.Path, HTTPOnly: cookie.HTTPOnly, Secure: cookie.Secure, SameSite: cookie.SameSite,
		}}}); err != nil {
			return fmt.Errorf("setting the cookie %q for the domain %q: %w", cookie.Name, cookie.Domain, err)
		}
	}
	return p.addInitScript(pageScript.FormatCall("restoreStorage", "localStorage", state.Origins))
}

func (p *Page) copySessionStorage(source *Page) error {
	stored, err := source.Evaluate[originStorage](pageScript.FormatCall("readSessionStorage"))
	if err != nil {
		return nil //nolint:nilerr // a blank or failed document has no sessionStorage
	}
	return p.addInitScript(pageScript.FormatCall("restoreStorage", "sessionStorage", []originStorage{stored}))
}
