// Package github is the client for the issues of one repository in GitHub's REST API.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/pkg/security"
)

// MaxBodyLength is GitHub's limit on the characters in an issue's body.
const MaxBodyLength = 65_536

// The values of an issue's state and state_reason.
const (
	StateOpen       = "open"
	StateClosed     = "closed"
	ReasonCompleted = "completed"
	ReasonReopened  = "reopened"
)

// Options configure a Client.
type Options struct {
	BaseURL string // empty for github.com
	Token   string
	Repo    string // owner/name

	Transport http.RoundTripper // nil for the default
}

// Client sends requests serially. It is not safe for concurrent use.
type Client struct {
	options       Options
	http          *http.Client
	lastWriteTime time.Time
}

// User is the author of an issue.
type User struct {
	Login string `json:"login"`
	Type  string `json:"type"` // User or Bot
}

// Issue is an issue as GitHub returns it.
type Issue struct {
	Number            int       `json:"number"`
	URL               string    `json:"html_url"`
	Title             string    `json:"title"`
	Body              string    `json:"body"`
	State             string    `json:"state"`
	StateReason       string    `json:"state_reason"`
	User              User      `json:"user"`
	AuthorAssociation string    `json:"author_association"`
	PullRequest       *struct{} `json:"pull_request,omitempty"`
}

// IssueFields are the fields to write. Empty ones are not sent.
type IssueFields struct {
	Title       string   `json:"title,omitempty"`
	Body        string   `json:"body,omitempty"`
	Labels      []string `json:"labels,omitempty"`
	State       string   `json:"state,omitempty"`
	StateReason string   `json:"state_reason,omitempty"`
}

// CheckRepo returns an error unless repo has the form owner/name.
func CheckRepo(repo string) error {
	if ok, _ := regexp.MatchString(`^[A-Za-z0-9][\w-]*/\.?[\w-][\w.-]*$`, repo); !ok {
		return fmt.Errorf("--repo must name a GitHub repository as owner/name, not %q", repo)
	}
	return nil
}

// New returns a client, or an error if an option is invalid. It sends no request.
func New(options Options) (*Client, error) {
	options.BaseURL = strings.TrimRight(cmp.Or(options.BaseURL, "https://api.github.com"), "/")
	if err := cmp.Or(CheckRepo(options.Repo), security.CheckURL("GitHub API", options.BaseURL)); err != nil {
		return nil, err
	}
	c := &Client{options: options}
	c.http = &http.Client{Transport: options.Transport, Timeout: requestTimeout, CheckRedirect: c.checkRedirect}
	return c, nil
}

// HasToken reports whether the client is authenticated.
func (c *Client) HasToken() bool { return c.options.Token != "" }

func (c *Client) getIssuesURL() string {
	return c.options.BaseURL + "/repos/" + c.options.Repo + "/issues"
}

// GetLogin returns the token's user, or "" for an app's token, such as that of GitHub Actions.
func (c *Client) GetLogin(ctx context.Context) (string, error) {
	var user User
	_, err := c.send(ctx, http.MethodGet, c.options.BaseURL+"/user", nil, &user)
	if status, ok := errors.AsType[*StatusError](err); ok && (status.StatusCode == http.StatusForbidden || status.StatusCode == http.StatusNotFound) {
		return "", nil
	}
	return user.Login, err
}

// ListIssues returns the open and closed issues, oldest first, without pull requests.
func (c *Client) ListIssues(ctx context.Context) ([]Issue, error) {
	var issues []Issue
	nextLink := regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)
	for pageURL := c.getIssuesURL() + "?state=all&sort=created&direction=asc&per_page=100"; ; {
		var page []Issue
		header, err := c.send(ctx, http.MethodGet, pageURL, nil, &page)
		if err != nil {
			return nil, fmt.Errorf("listing the issues of %s: %w", c.options.Repo, err)
		}
		for _, issue := range page {
			if issue.PullRequest == nil {
				issues = append(issues, issue)
			}
		}
		match := nextLink.FindStringSubmatch(header.Get("Link"))
		if match == nil {
			return issues, nil
		}
		pageURL = match[1]
	}
}

// CreateIssue creates an issue. The API has no idempotency key, so after a timeout or a
// server error it first searches the issues with isSame, and retries only if none matches.
func (c *Client) CreateIssue(ctx context.Context, fields IssueFields, isSame func(Issue) bool) (Issue, error) {
	for attempt := 1; ; attempt++ {
		var created Issue
		_, err := c.send(ctx, http.MethodPost, c.getIssuesURL(), fields, &created)
		if err == nil {
			return created, nil
		} else if !isTransient(err) || parallel.Sleep(ctx, time.Duration(attempt)*retryInterval) != nil {
			return created, fmt.Errorf("creating an issue in %s: %w", c.options.Repo, err)
		}
		issues, listErr := c.ListIssues(ctx)
		for _, issue := range issues {
			if isSame(issue) {
				return issue, nil
			}
		}
		if listErr != nil || attempt == maxAttempts {
			return created, fmt.Errorf("creating an issue in %s: %w", c.options.Repo, err)
		}
	}
}

// UpdateIssue changes the fields of an issue.
func (c *Client) UpdateIssue(ctx context.Context, number int, fields IssueFields) error {
	if _, err := c.send(ctx, http.MethodPatch, fmt.Sprint(c.getIssuesURL(), "/", number), fields, &Issue{}); err != nil {
		return fmt.Errorf("updating issue %d of %s: %w", number, c.options.Repo, err)
	}
	return nil
}
