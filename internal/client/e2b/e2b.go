// Package e2b is the client for E2B's hosted sandboxes: their lifecycle, commands, files and ports.
package e2b

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"uuid"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/pkg/security"
)

const (
	requestTimeout  = time.Minute
	maxRetryDelay   = 10 * time.Second
	maxResponseSize = 8 << 20
)

// Client is the control API. It is safe for concurrent use.
type Client struct {
	settings  config.E2B
	transport http.RoundTripper
	http      *http.Client
}

// StatusError is an HTTP error from E2B.
type StatusError struct {
	StatusCode int
	Message    string
}

func (e *StatusError) Error() string {
	hint := map[int]string{
		http.StatusUnauthorized:    "; check E2B_API_KEY",
		http.StatusTooManyRequests: "; the account's limit on concurrent sandboxes may be reached",
	}[e.StatusCode]
	return fmt.Sprintf("E2B returned HTTP %d (%.300q)%s", e.StatusCode, e.Message, hint)
}

// New returns a client, or an error if a setting is missing or invalid. It sends no request. A nil transport is the default one.
func New(settings config.E2B, transport http.RoundTripper) (*Client, error) {
	if settings.APIKey == "" {
		return nil, diagnostic.WithHint(errors.New("E2B_API_KEY is not set"), "export it, or pass --env-file")
	}
	settings.Domain = cmp.Or(settings.Domain, "e2b.app")
	settings.APIURL = strings.TrimRight(cmp.Or(settings.APIURL, "https://api."+settings.Domain), "/")
	if err := cmp.Or(security.CheckURL("E2B API", settings.APIURL), security.CheckURL("E2B sandbox", cmp.Or(settings.SandboxURL, settings.APIURL))); err != nil {
		return nil, err
	}
	transport = cmp.Or(transport, http.DefaultTransport)
	retrying := retryablehttp.NewClient()
	retrying.HTTPClient = &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: rejectRedirect}
	retrying.Logger, retrying.RetryMax, retrying.CheckRetry, retrying.ErrorHandler = nil, 3, shouldRetry, retryablehttp.PassthroughErrorHandler
	retrying.Backoff = func(minDelay, maxDelay time.Duration, attempt int, response *http.Response) time.Duration {
		return min(retryablehttp.DefaultBackoff(minDelay, maxDelay, attempt, response), maxRetryDelay)
	}
	return &Client{settings, transport, &http.Client{Transport: &retryablehttp.RoundTripper{Client: retrying}, CheckRedirect: rejectRedirect}}, nil
}

// rejectRedirect keeps the API key on its host. Go forwards custom headers to any redirect target.
func rejectRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if err != nil || ctx.Err() != nil {
		return retryablehttp.DefaultRetryPolicy(ctx, response, err)
	} else if header := response.Header.Get("Should-Retry"); header != "" {
		return strings.EqualFold(header, "true"), nil
	}
	return slices.Contains([]int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, response.StatusCode), nil
}

// CreateOptions configure a sandbox.
type CreateOptions struct {
	Template string
	Timeout  time.Duration // after which E2B kills the sandbox
	Metadata map[string]string
}

// Create starts a sandbox whose ports require its traffic token.
func (c *Client) Create(ctx context.Context, options CreateOptions) (*Sandbox, error) {
	var created struct {
		ID           string `json:"sandboxID"`
		Domain       string `json:"domain"`
		EnvdToken    string `json:"envdAccessToken"`
		TrafficToken string `json:"trafficAccessToken"`
	}
	_, err := c.send(ctx, http.MethodPost, "/v2/sandboxes", map[string]any{
		"templateID": options.Template, "timeout": int(math.Ceil(options.Timeout.Seconds())), "metadata": options.Metadata, "autoPause": false,
		// Vite and Chrome reject another Host header.
		"network": map[string]any{"allowPublicTraffic": false, "exposeLocalhostPorts": true, "maskRequestHost": "localhost:${PORT}"},
	}, &created)
	if err != nil {
		return nil, fmt.Errorf("creating a sandbox from the template %q: %w", options.Template, err)
	} else if isValid, _ := regexp.MatchString(`^[a-z0-9]+$`, created.ID); !isValid {
		return nil, errors.New("E2B returned an invalid sandbox ID")
	} else if created.TrafficToken == "" {
		return nil, errors.New("E2B returned no traffic access token, so the sandbox's ports would be public")
	}
	return &Sandbox{created.ID, cmp.Or(created.Domain, c.settings.Domain), created.EnvdToken, created.TrafficToken, c}, nil
}

// ListIDs returns the sandboxes whose metadata has key set to value.
func (c *Client) ListIDs(ctx context.Context, key, value string) ([]string, error) {
	var ids []string
	for query := (url.Values{"metadata": {url.Values{key: {value}}.Encode()}}); ; {
		var page []struct {
			ID       string            `json:"sandboxID"`
			Metadata map[string]string `json:"metadata"`
		}
		header, err := c.send(ctx, http.MethodGet, "/v2/sandboxes?"+query.Encode(), nil, &page)
		if err != nil {
			return ids, fmt.Errorf("listing sandboxes: %w", err)
		}
		for _, sandbox := range page {
			if sandbox.Metadata[key] == value { // the caller kills these, so the server's filter is not trusted
				ids = append(ids, sandbox.ID)
			}
		}
		if query.Set("nextToken", header.Get("X-Next-Token")); query.Get("nextToken") == "" {
			return ids, nil
		}
	}
}

// Kill terminates a sandbox. It succeeds if the sandbox no longer exists.
func (c *Client) Kill(ctx context.Context, id string) error {
	_, err := c.send(ctx, http.MethodDelete, "/sandboxes/"+url.PathEscape(id), nil, nil)
	if status, ok := errors.AsType[*StatusError](err); err == nil || ok && status.StatusCode == http.StatusNotFound {
		return nil
	}
	return fmt.Errorf("killing a sandbox: %w", err)
}

func (c *Client) send(ctx context.Context, method, path string, body, result any) (http.Header, error) {
	var encoded []byte
	header := http.Header{"X-Api-Key": {c.settings.APIKey}}
	if body != nil {
		encoded, _ = json.Marshal(body) // strings and numbers only
		header.Set("Content-Type", "application/json")
		header.Set("Idempotency-Key", uuid.New().String())
	}
	request, err := http.NewRequestWithContext(ctx, method, c.settings.APIURL+path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := checkResponse(c.http.Do(request))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if result != nil && json.NewDecoder(io.LimitReader(response.Body, maxResponseSize)).Decode(result) != nil {
		return nil, fmt.Errorf("%s did not return the JSON of E2B's API; check E2B_API_URL", c.settings.APIURL)
	}
	return response.Header, nil
}

// checkResponse converts an unsuccessful status to a StatusError.
func checkResponse(response *http.Response, err error) (*http.Response, error) {
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	var document struct {
		Message string `json:"message"`
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxResponseSize)).Decode(&document) // a proxy's error page is not JSON
	return nil, &StatusError{response.StatusCode, cmp.Or(document.Message, http.StatusText(response.StatusCode))}
}
