package tools

import (
	"cmp"
	"context"
	"time"

	"github.com/example/hbwizard/internal/client/dashboard"
)

// signIn is a device flow that outlives the call that started it.
type signIn struct {
	*dashboard.Session
	done  chan struct{}
	grant dashboard.Grant
	err   error
}

type authorizeIn struct {
	Project string `json:"project,omitempty" jsonschema:"the project's slug, if the user specified one"`
}

type authorizeOut struct {
	Status  string `json:"status" jsonschema:"pending or approved"`
	Code    string `json:"code,omitempty"`
	Link    string `json:"link,omitempty"`
	Project string `json:"project,omitempty"`
	Email   string `json:"email,omitempty"`
	KeyRef  string `json:"keyRef,omitempty"`
	Next    string `json:"next"`
}

// userResponseTimeout limits how long one call waits for the user. Hosts time out a call after about 60 s.
const userResponseTimeout = 45 * time.Second

func authorize(ctx context.Context, c *call, in authorizeIn) (authorizeOut, error) {
	if c.keyRef != "" && (c.settings.IsPlaceholderKey || in.Project == "") {
		return authorizeOut{Status: "approved", KeyRef: c.keyRef, Next: "A project key is already set. Call install_sdk."}, nil
	}
	attempt, isNew, err := c.beginSignIn(ctx, in.Project)
	if err != nil {
		return authorizeOut{}, err
	}
	pending := authorizeOut{Status: "pending", Code: attempt.Code, Link: attempt.Link, Next: "Show the user the link and the code, then call authorize again."}
	if isNew {
		return pending, nil
	}
	c.reportProgress(ctx, "Waiting for the user to approve")
	select {
	case <-ctx.Done():
		return pending, nil
	case <-time.After(userResponseTimeout):
		return pending, nil
	case <-attempt.done:
	}
	c.sessionMu.Lock()
	c.signIn = nil
	c.sessionMu.Unlock()
	if attempt.err != nil {
		return authorizeOut{}, attempt.err
	}
	grant := attempt.grant
	c.settings.Key = grant.APIKey
	c.account.Session, c.account.VerifyURL = attempt.Session, c.dashboard.GetVerifyURL(grant.Project.Slug)
	return authorizeOut{
		Status: "approved", Project: cmp.Or(grant.Project.Name, grant.Project.Slug), Email: grant.User.Email, KeyRef: c.addCredentials(c.credentials),
		Next: "Tell the user which project and account this is, then call install_sdk. Events will appear at " + c.account.VerifyURL,
	}, nil
}

func (c *call) beginSignIn(ctx context.Context, project string) (attempt *signIn, isNew bool, err error) {
	c.sessionMu.Lock()
	defer c.sessionMu.Unlock()
	if c.signIn != nil {
		return c.signIn, false, nil
	}
	attempt = &signIn{done: make(chan struct{})}
	if attempt.Session, err = c.dashboard.BeginSignIn(ctx, project); err != nil {
		return nil, false, err
	}
	if c.signIn = attempt; !c.options.NoOpen && project == "" {
		attempt.OpenLink()
	}
	go func() {
		defer close(attempt.done)
		attempt.grant, attempt.err = attempt.WaitForGrant(c.background)
	}()
	return attempt, true, nil
}
