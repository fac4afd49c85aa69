package process

import "github.com/pkg/browser"

// OpenURL opens targetURL in the user's browser, if there is one. The caller must also print it.
// It does not wait, because some openers block until the browser exits.
func OpenURL(targetURL string) {
	browser.Stdout, browser.Stderr = nil, nil // stdout may carry JSON or the MCP connection
	go browser.OpenURL(targetURL)             //nolint:errcheck // the caller prints the URL
}
