package tools

import (
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// secretPage is a single-use form on loopback that stores one secret in the vault.
type secretPage struct {
	id, url   string
	done      chan struct{}
	reference string
	isShown   atomic.Bool  // the user has received url
	getError  func() error // returns an error once the page is closed
	close     func()
}

const (
	pageTimeout  = 10 * time.Minute
	pageTemplate = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">` +
		`<title>Human Behavior wizard</title><body style="font:16px/1.5 system-ui;max-width:32rem;margin:4rem auto;padding:0 1rem">%s`
	formTemplate = `<form method="post"><p><label for="secret">Your agent asks: %s</label><p><input id="secret" name="secret" type="password" ` +
		`autocomplete="off" required autofocus size="40"> <button>Send</button><p>This goes to the wizard on your machine. ` +
		`The agent gets a reference, with which it can write the value to an env file that git ignores.</form>`
)

// getSecretPage returns the open page for q, or starts a new one.
func (c *call) getSecretPage(q question) (*secretPage, error) {
	c.sessionMu.Lock()
	defer c.sessionMu.Unlock()
	if page := c.pages[q.ID+q.Prompt]; page != nil && page.getError() == nil {
		return page, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.background, pageTimeout)
	page := &secretPage{id: rand.Text(), done: make(chan struct{}), getError: ctx.Err, close: cancel}
	page.url = "http://" + listener.Addr().String() + "/" + page.id
	var submitMu sync.Mutex
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		submitMu.Lock()
		defer submitMu.Unlock()
		if "http://"+r.Host+r.URL.Path != page.url || page.reference != "" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
		w.Header().Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, 64<<10)
		if secret := strings.TrimSpace(r.PostFormValue("secret")); secret != "" {
			page.reference = c.storeSecret(secret)
			fmt.Fprintf(w, pageTemplate, "<p>Saved. You can close this tab.")
			close(page.done)
			return
		}
		fmt.Fprintf(w, pageTemplate, fmt.Sprintf(formTemplate, html.EscapeString(q.Prompt)))
	})}
	go server.Serve(listener) //nolint:errcheck // it returns on Shutdown
	context.AfterFunc(ctx, func() { _ = server.Shutdown(context.Background()) })
	c.pages[q.ID+q.Prompt] = page
	return page, nil
}

// waitForSubmit reports whether the user submits the page before ctx ends.
func (p *secretPage) waitForSubmit(ctx context.Context) bool {
	select {
	case <-p.done:
	case <-ctx.Done():
	}
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}
