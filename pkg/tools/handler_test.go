package tools

import (
	"context"
	"log"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func newTestSession(t *testing.T, logger *log.Logger) *session {
	t.Helper()
	s, err := newSession(Config{Getenv: func(name string) string { return map[string]string{"HB_WIZARD_LOCAL_API_KEY": fixture.Key}[name] }})
	if err != nil {
		t.Fatal(err)
	}
	s.registerTools(logger)
	return s
}

func TestPanicValueReachesDiagnosticsOnly(t *testing.T) {
	var diagnostics strings.Builder
	logger := log.New(&diagnostics, "", 0)
	panicking := defineTool("example", "", effects{}, func(context.Context, *call, struct{}) (textOut, error) { panic("panic value " + fixture.Key) })
	result, err := newTestSession(t, logger).newHandler(panicking, logger)(t.Context(), mcp.CallToolRequest{})
	if err != nil || !result.IsError {
		t.Fatalf("expected a tool error, got %+v, %v", result, err)
	}
	fixture.AssertContains(t, mcp.GetTextFromContent(result.Content[0]), "example failed because of a bug")
	fixture.AssertNotContains(t, mcp.GetTextFromContent(result.Content[0]), "panic value", "goroutine")
	fixture.AssertContains(t, diagnostics.String(), "example panicked: panic value [redacted]", "handler_test.go")
}

func TestSilentToolSendsHeartbeatUntilItReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &call{session: newTestSession(t, nil)}
		c.request.Params.Meta = &mcp.Meta{ProgressToken: "token"}
		silent := defineTool("example", "", effects{}, func(context.Context, *call, struct{}) (textOut, error) {
			time.Sleep(3*heartbeatInterval + time.Second)
			return textOut{}, nil
		})
		if _, err := c.run(t.Context(), silent); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute)
		c.progressMu.Lock()
		defer c.progressMu.Unlock()
		if c.progressCount != 3 {
			t.Errorf("expected 3 notifications, got %d", c.progressCount)
		}
	})
}

func TestSensitiveQuestionsShareOneTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &call{session: newTestSession(t, nil)}
		var in askIn
		for _, id := range []string{"first", "second", "third"} {
			in.Questions = append(in.Questions, question{ID: id, Sensitive: true})
			c.pages[id] = &secretPage{url: "url-" + id, reference: "secret-" + id, done: make(chan struct{}), getError: func() error { return nil }, close: func() {}}
			c.pages[id].isShown.Store(true)
		}
		close(c.pages["second"].done)
		start := time.Now()
		out, err := askUser(t.Context(), c, in)
		if elapsed := time.Since(start); err != nil || elapsed != userResponseTimeout || len(out.Links) != 2 || out.Answers["second"] == nil {
			t.Errorf("after %s: got %+v, %v", elapsed, out, err)
		}
	})
}
