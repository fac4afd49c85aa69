package tools

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
)

// heartbeatInterval is the longest time between progress notifications. Hosts restart their timeout on each one.
const heartbeatInterval = 5 * time.Second

// call is one tool call. It has its own copy of the session's mutable state, so a tool reads it without a lock.
type call struct {
	*session
	credentials
	request mcp.CallToolRequest
	repo    *project.Repo // nil unless the tool uses the project
	appRoot string        // the default app in repo, if any

	progressMu      sync.Mutex
	progressCount   int
	progressMessage string
}

func (c *call) run(ctx context.Context, t tool) (_ any, err error) {
	defer c.startHeartbeat(ctx)()
	if c.credentials, err = c.getCredentials(c.request.GetString("keyRef", "")); err != nil {
		return nil, err
	}
	if !t.usesProject {
		return t.run(ctx, c)
	}
	dir, err := c.resolveProjectDir(ctx)
	if err != nil {
		return nil, err
	}
	// Read-only calls take no lock: each write is atomic, and a package manager can run for minutes.
	if t.modifiesFiles {
		if err := c.writeLock.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer c.writeLock.Release(1)
	}
	if c.repo, err = project.Open(dir); err != nil {
		return nil, err
	}
	if c.request.GetString(directoryArgument, "") == "" {
		c.appRoot = c.options.App
	}
	if selected, ok := c.selectedApps.Load(c.repo.Dir); ok {
		c.appRoot = selected.(string)
	}
	return t.run(ctx, c)
}

// reportProgress sends a progress notification if the request has a progress token. An empty message repeats the last one.
func (c *call) reportProgress(ctx context.Context, message string) {
	meta := c.request.Params.Meta
	if meta == nil || meta.ProgressToken == nil || ctx.Err() != nil {
		return
	}
	c.progressMu.Lock()
	defer c.progressMu.Unlock()
	c.progressCount++
	c.progressMessage = cmp.Or(c.redactor.Redact(message), c.progressMessage, "Running "+c.request.Params.Name)
	_ = c.mcpServer.SendNotificationToClient(ctx, "notifications/progress", map[string]any{ // progress is best effort
		"progressToken": meta.ProgressToken, "progress": c.progressCount, "message": c.progressMessage,
	})
}

// newProgressReporter returns reportProgress as a callback.
func (c *call) newProgressReporter(ctx context.Context) func(string) {
	return func(message string) { c.reportProgress(ctx, message) }
}

// startHeartbeat reports progress every heartbeatInterval, because a child process can be silent for a long time.
func (c *call) startHeartbeat(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for ticks := time.Tick(heartbeatInterval); ; {
			select {
			case <-ticks:
				c.reportProgress(ctx, "")
			case <-ctx.Done():
				return
			}
		}
	}()
	return stop
}

// selectApp returns the app at root, else the selected one, else the only one.
func (c *call) selectApp(root string) (*framework.App, error) {
	return framework.Select(c.repo, framework.Selector{Root: cmp.Or(root, c.appRoot)})
}

// selectInstalledApp is selectApp for tools that examine an install: it prefers an app that has the SDK.
func (c *call) selectInstalledApp(root string) (*framework.App, error) {
	return framework.Select(c.repo, framework.Selector{Root: cmp.Or(root, c.appRoot), PreferInstalled: true})
}
