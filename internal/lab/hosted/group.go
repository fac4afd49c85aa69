// Package hosted runs an app and a browser in E2B sandboxes.
package hosted

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"
	"uuid"

	"github.com/example/hbwizard/internal/client/e2b"
	"github.com/example/hbwizard/pkg/security/redact"
)

const (
	// metadataKey identifies the sandboxes of one Group.
	metadataKey    = "wizardRun"
	createTimeout  = time.Minute
	cleanupTimeout = 30 * time.Second
)

// Group is the sandboxes of one run. It is safe for concurrent use. The caller must Close it.
type Group struct {
	client   *e2b.Client
	template string
	timeout  time.Duration
	id       string // random and never stored, so that no file can select sandboxes to kill

	sandboxesMu sync.Mutex
	sandboxes   []*Sandbox
}

// NewGroup returns an empty group. E2B kills each sandbox after timeout, even if the wizard is killed.
func NewGroup(client *e2b.Client, template string, timeout time.Duration) *Group {
	return &Group{client: client, template: template, timeout: timeout, id: uuid.New().String()}
}

// CreateSandbox starts a sandbox, and registers its tokens with the redactor of ctx.
func (g *Group) CreateSandbox(ctx context.Context) (*Sandbox, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	// A cancelled request could still create a sandbox, after Close has listed them.
	createContext, cancel := context.WithTimeout(context.WithoutCancel(ctx), createTimeout)
	defer cancel()
	created, err := g.client.Create(createContext, e2b.CreateOptions{Template: g.template, Timeout: g.timeout, Metadata: map[string]string{metadataKey: g.id}})
	if err != nil {
		return nil, err
	}
	redact.FromContext(ctx).Add(append(created.ListTokens(), created.ID)...) // the ID is part of every port's URL
	sandbox := &Sandbox{Sandbox: created}
	g.sandboxesMu.Lock()
	defer g.sandboxesMu.Unlock()
	g.sandboxes = append(g.sandboxes, sandbox)
	return sandbox, nil
}

// Close kills the sandboxes that the group created, and any that E2B lists under
// its ID, such as one whose create response was lost. Call it after CreateSandbox has returned.
func (g *Group) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	var knownIDs []string
	errs := make([]error, len(g.sandboxes))
	var kills sync.WaitGroup
	for i, sandbox := range g.sandboxes {
		knownIDs = append(knownIDs, sandbox.ID)
		kills.Go(func() { errs[i] = g.client.Kill(ctx, sandbox.ID) })
	}
	kills.Wait()
	listedIDs, err := g.client.ListIDs(ctx, metadataKey, g.id)
	if status, ok := errors.AsType[*e2b.StatusError](err); ok && status.StatusCode == http.StatusUnauthorized && len(knownIDs) == 0 {
		return nil // the key could create nothing
	}
	for _, id := range listedIDs {
		if !slices.Contains(knownIDs, id) {
			errs = append(errs, g.client.Kill(ctx, id))
		}
	}
	return cmp.Or(append(errs, err)...)
}
