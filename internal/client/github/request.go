package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/platform/parallel"
)

const (
	apiVersion        = "2026-03-10"
	requestTimeout    = 30 * time.Second
	writeInterval     = time.Second // GitHub asks for it, to avoid its secondary rate limits
	retryInterval     = 2 * time.Second
	maxRateLimitDelay = 2 * time.Minute
	maxAttempts       = 3
	maxResponseSize   = 64 << 20
)

var errRedirected = errors.New("GitHub redirected the request; if the repository was renamed, pass its new name as --repo")

// StatusError is an HTTP error from GitHub.
type StatusError struct {
	StatusCode int
	Message    string

	isRateLimit bool
	retryDelay  time.Duration
}

func (e *StatusError) Error() string {
	hint := map[int]string{
		http.StatusUnauthorized: "the token is invalid or expired",
		http.StatusForbidden:    "the token needs write permission for issues",
		http.StatusNotFound:     "check --repo, and that the token can access the repository",
		http.StatusGone:         "enable issues in the repository's settings",
	}[e.StatusCode]
	if e.isRateLimit {
		hint = fmt.Sprint("the rate limit is exceeded, so sync again in ", e.retryDelay.Round(time.Second))
	}
	return strings.TrimSuffix(fmt.Sprintf("GitHub returned HTTP %d (%.200q); %s", e.StatusCode, e.Message, hint), "; ")
}

func newStatusError(response *http.Response, body []byte) *StatusError {
	var document struct {
		Message string `json:"message"`
	}
	_ = json.Unmarshal(body, &document) // a proxy's error page is not JSON
	err := &StatusError{StatusCode: response.StatusCode, Message: cmp.Or(document.Message, http.StatusText(response.StatusCode))}
	if err.StatusCode != http.StatusForbidden && err.StatusCode != http.StatusTooManyRequests {
		return err
	}
	resetTime, _ := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64)
	if seconds, parseErr := strconv.Atoi(response.Header.Get("Retry-After")); parseErr == nil {
		err.isRateLimit, err.retryDelay = true, time.Duration(seconds)*time.Second
	} else if response.Header.Get("X-RateLimit-Remaining") == "0" {
		err.isRateLimit, err.retryDelay = true, max(time.Until(time.Unix(resetTime, 0)), retryInterval)
	} else if err.StatusCode == http.StatusTooManyRequests || strings.Contains(err.Message, "rate limit") {
		err.isRateLimit, err.retryDelay = true, time.Minute
	}
	return err
}

// isTransient reports whether err is a network or server error, after which a write may have been applied.
func isTransient(err error) bool {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.StatusCode >= http.StatusInternalServerError
	}
	_, isNetworkError := errors.AsType[*url.Error](err)
	return isNetworkError && !errors.Is(err, errRedirected)
}

// send retries after a rate limit and, except for a POST, after a transient error.
func (c *Client) send(ctx context.Context, method, requestURL string, body, result any) (http.Header, error) {
	for attempt := 1; ; attempt++ {
		header, err := c.sendOnce(ctx, method, requestURL, body, result)
		delay, canRetry := time.Duration(attempt)*retryInterval, method != http.MethodPost && isTransient(err)
		if status, ok := errors.AsType[*StatusError](err); ok && status.isRateLimit {
			delay, canRetry = status.retryDelay, status.retryDelay <= maxRateLimitDelay
		}
		if !canRetry || attempt == maxAttempts {
			return header, err
		} else if err := parallel.Sleep(ctx, delay); err != nil {
			return nil, err
		}
	}
}

func (c *Client) sendOnce(ctx context.Context, method, requestURL string, body, result any) (http.Header, error) {
	if !c.isAPIURL(requestURL) {
		return nil, errors.New("GitHub's response links to another host, which must not receive the token")
	}
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // strings only
		if err := parallel.Sleep(ctx, time.Until(c.lastWriteTime.Add(writeInterval))); err != nil {
			return nil, err
		}
		defer func() { c.lastWriteTime = time.Now() }()
	}
	request, err := http.NewRequestWithContext(ctx, method, requestURL, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"Authorization": "Bearer " + c.options.Token, "Accept": "application/vnd.github+json", "Content-Type": "application/json",
		"User-Agent": "humanbehavior-wizard", "X-GitHub-Api-Version": apiVersion,
	} {
		request.Header.Set(name, value)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxResponseSize))
	switch {
	case err != nil:
		return nil, &url.Error{Op: method, URL: requestURL, Err: err}
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, newStatusError(response, data)
	case json.Unmarshal(data, result) != nil:
		return nil, fmt.Errorf("%s did not return the JSON of GitHub's API; check GITHUB_API_URL", c.options.BaseURL)
	}
	return response.Header, nil
}

func (c *Client) isAPIURL(requestURL string) bool {
	return strings.HasPrefix(requestURL, c.options.BaseURL+"/")
}

// checkRedirect rejects a redirect that leaves the API, or that changes a write into a GET, as a 301 does.
func (c *Client) checkRedirect(request *http.Request, previous []*http.Request) error {
	const maxRedirects = 5
	if request.Method != previous[0].Method || !c.isAPIURL(request.URL.String()) || len(previous) > maxRedirects {
		return errRedirected
	}
	return nil
}
