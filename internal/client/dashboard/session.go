package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/pkg/security"
)

// Session is one sign-in.
type Session struct {
	Code string // for the user to compare
	Link string

	client          *Client
	path            string
	interval        time.Duration
	expires         time.Time
	hasReportFailed bool // a report has failed, so later milestones are skipped
}

// Grant is the result of an approved sign-in.
type Grant struct {
	APIKey  string `json:"apiKey"`
	Project struct {
		Slug string `json:"slug"`
		Name string `json:"name"`
	} `json:"project"`
	User struct {
		Email string `json:"email"`
	} `json:"user"`
	LLMGateway struct {
		BaseURL   string `json:"baseUrl"`
		AuthToken string `json:"authToken"`
	} `json:"llmGateway"`
}

// BeginSignIn starts a sign-in, for one project if a slug is given.
func (c *Client) BeginSignIn(ctx context.Context, project string) (*Session, error) {
	var responseBody struct {
		DeviceCode string  `json:"device_code"`
		UserCode   string  `json:"user_code"`
		Link       string  `json:"verification_uri_complete"`
		ExpiresIn  float64 `json:"expires_in"`
		Interval   float64 `json:"interval"`
	}
	body := map[string]string{}
	if project != "" {
		body["project"] = project
	}
	createSession := func() error { return c.sendRequest(ctx, http.MethodPost, "/api/wizard/sessions", body, &responseBody) }
	err := createSession()
	if transient, ok := errors.AsType[transientError](err); ok && 0 < transient.retryAfter && transient.retryAfter <= time.Minute {
		if err = parallel.Sleep(ctx, transient.retryAfter); err == nil {
			err = createSession()
		}
	}
	if err != nil {
		return nil, err
	}
	link, err := url.Parse(responseBody.Link)
	// The link is passed to the system's opener, which would run other schemes.
	if err != nil || responseBody.DeviceCode == "" || link.Scheme != "https" && (link.Scheme != "http" || !security.IsLoopback(link)) {
		return nil, fmt.Errorf("%s sent no usable sign-in link; check --dashboard-url", c.URL)
	}
	if query := link.Query(); project != "" {
		query.Set("project", project)
		link.RawQuery = query.Encode()
	}
	seconds := func(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
	return &Session{
		Code: responseBody.UserCode, Link: link.String(), client: c, path: "/api/wizard/sessions/" + url.PathEscape(responseBody.DeviceCode),
		interval: max(seconds(cmp.Or(responseBody.Interval, 2)), 10*time.Millisecond), expires: time.Now().Add(seconds(cmp.Or(responseBody.ExpiresIn, 600))),
	}, nil
}

// OpenLink shows the link in the user's browser, if there is one.
func (s *Session) OpenLink() { process.OpenURL(s.Link) }

var errExpired = errors.New("the sign-in code expired before it was approved; start again")

// WaitForGrant polls until the user approves. It tolerates a few consecutive failures.
func (s *Session) WaitForGrant(ctx context.Context) (Grant, error) {
	const maxFailures = 5
	for failureCount, delay := 0, s.interval; time.Now().Before(s.expires); {
		if err := parallel.Sleep(ctx, min(delay, time.Until(s.expires))); err != nil {
			return Grant{}, err
		}
		var responseBody struct {
			Status string
			Grant
		}
		err := s.client.sendRequest(ctx, http.MethodGet, s.path, nil, &responseBody)
		if transient, ok := errors.AsType[transientError](err); ok && failureCount < maxFailures {
			failureCount, delay = failureCount+1, max(s.interval, transient.retryAfter)
			continue
		}
		switch failureCount, delay = 0, s.interval; {
		case err != nil:
			return Grant{}, cmp.Or(ctx.Err(), err)
		case responseBody.Status == "denied":
			return Grant{}, errors.New("the sign-in was denied in the dashboard; start again if that was a mistake")
		case responseBody.Status == "expired":
			return Grant{}, errExpired
		case responseBody.Status == "approved":
			return responseBody.Grant, responseBody.validate()
		}
	}
	return Grant{}, errExpired
}

func (g Grant) validate() error {
	if !config.HasKeyCharacters(g.APIKey) || g.APIKey == "" {
		return errors.New("the dashboard approved the sign-in but sent no usable key; pass --api-key-file instead")
	}
	if g.LLMGateway.BaseURL != "" {
		return security.CheckURL("model gateway's", g.LLMGateway.BaseURL)
	}
	return nil
}
