// Package dashboard signs the user in with the device flow, and reports how the install went.
package dashboard

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/diagnostic"
)

// BypassHeader authenticates a request to a staging deployment.
const BypassHeader = "x-vercel-protection-bypass"

// Client sends requests to one dashboard.
type Client struct {
	config.Dashboard
	Transport http.RoundTripper // nil for the default
}

const requestTimeout = 15 * time.Second

// GetVerifyURL is the page on which a project's first events appear.
func (c *Client) GetVerifyURL(slug string) string {
	return c.URL + "/projects/" + url.PathEscape(slug) + "/get-started/sdk?step=verify"
}

// GetBypassSecret returns the staging secret if targetURL is on the dashboard's own origin.
func (c *Client) GetBypassSecret(targetURL string) string {
	own, _ := url.Parse(c.URL)
	if other, err := url.Parse(targetURL); err == nil && other.Scheme == own.Scheme && other.Host == own.Host {
		return c.Bypass
	}
	return ""
}

// transientError is a network error, a rate limit, a server error or a malformed response.
type transientError struct {
	error
	retryAfter time.Duration
}

func (e transientError) Unwrap() error { return e.error }

// CheckHealth returns an error if the dashboard cannot be reached or is failing.
func (c *Client) CheckHealth(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if transient, ok := errors.AsType[transientError](c.sendRequest(ctx, http.MethodGet, "/", nil, nil)); ok {
		return transient
	}
	return nil
}

const maxResponseSize = 1 << 20

func (c *Client) sendRequest(ctx context.Context, method, path string, body, responseBody any) error {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, &payload)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Bypass != "" {
		request.Header.Set(BypassHeader, c.Bypass)
	}
	client := http.Client{Transport: c.Transport, Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	var data []byte
	if err == nil {
		defer response.Body.Close()
		data, err = io.ReadAll(io.LimitReader(response.Body, maxResponseSize))
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // its text contains the path, and so the device code
	}
	switch {
	case err != nil:
		return transientError{error: diagnostic.WithHint(fmt.Errorf("%s did not answer (%w)", c.URL, err), "check your connection and try again")}
	case response.StatusCode >= http.StatusMultipleChoices:
		return c.newStatusError(response, data)
	case responseBody != nil && json.Unmarshal(data, responseBody) != nil:
		return transientError{error: fmt.Errorf("the response of %s is not the JSON that a Human Behavior dashboard sends; check --dashboard-url", c.URL)}
	}
	return nil
}

func (c *Client) newStatusError(response *http.Response, data []byte) error {
	var body struct {
		Error      any
		Protection any
	}
	_ = json.Unmarshal(data, &body) // the status is sufficient
	detail, _ := body.Error.(string)
	if object, ok := body.Error.(map[string]any); ok {
		detail, _ = object["message"].(string)
	}
	err := fmt.Errorf("%s answered %s", c.URL, strings.TrimSuffix(fmt.Sprintf("%d: %.200s", response.StatusCode, detail), ": "))
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || body.Protection != nil:
		return fmt.Errorf("%w; if it is a protected staging deployment, set HB_STAGING_PROTECTION_BYPASS", err)
	case status < http.StatusBadRequest:
		return fmt.Errorf("%w, a redirect, which the wizard does not follow; pass the final URL as --dashboard-url", err)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		retryAfter := retryablehttp.DefaultBackoff(0, 0, 0, response) // with no minimum, this is Retry-After or 0
		return transientError{diagnostic.WithHint(err, "try again later, or pass --api-key-file"), retryAfter}
	}
	return err
}
