package tools_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/tools"
)

type args = map[string]any

// testClient is connected to a server's stdio.
type testClient struct {
	*client.Client
	t *testing.T
}

func newConfig(t *testing.T, dir string) tools.Config {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	variables := map[string]string{"HB_WIZARD_LOCAL_API_KEY": fixture.Key}
	getenv := func(name string) string { return variables[name] }
	return tools.Config{Dir: dir, IngestionURL: fixture.URL, DashboardURL: "http://127.0.0.1:1", SkipDeps: true, NoOpen: true, Getenv: getenv}
}

func connectClient(t *testing.T, config tools.Config, options ...client.ClientOption) testClient {
	t.Helper()
	serverIn, clientOut, inErr := os.Pipe()
	clientIn, serverOut, outErr := os.Pipe()
	if inErr != nil || outErr != nil {
		t.Fatal(inErr, outErr)
	}
	serveErr := make(chan error)
	go func() { serveErr <- tools.Serve(t.Context(), config, serverIn, serverOut, os.Stderr) }()
	h := testClient{client.NewClient(transport.NewIO(clientIn, clientOut, nil), options...), t}
	t.Cleanup(func() { _ = h.Close(); <-serveErr; _ = serverOut.Close() }) //nolint:errcheck // it only waits for the server
	if err := h.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := h.Initialize(t.Context(), mcp.InitializeRequest{}); err != nil {
		t.Fatal(err)
	}
	return h
}

func (h testClient) tryTool(name string, arguments args) (text string, isError bool) {
	h.t.Helper()
	result, err := h.CallTool(h.t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: arguments}})
	if err != nil {
		return err.Error(), true
	}
	if encoded, _ := json.Marshal(result); strings.Contains(string(encoded), fixture.Key) {
		h.t.Errorf("%s returned the key: %s", name, encoded)
	}
	return mcp.GetTextFromContent(result.Content[0]), result.IsError
}

// callTool asserts success and that the result contains texts. It returns the result's fields.
func (h testClient) callTool(name string, arguments args, texts ...string) args {
	h.t.Helper()
	text, isError := h.tryTool(name, arguments)
	var fields args
	if isError || json.Unmarshal([]byte(text), &fields) != nil {
		h.t.Fatalf("%s: %s", name, text)
	}
	fixture.AssertContains(h.t, text, texts...)
	return fields
}

func (h testClient) expectError(name string, arguments args, reason string) {
	h.t.Helper()
	if text, isError := h.tryTool(name, arguments); !isError || !strings.Contains(text, reason) {
		h.t.Errorf("%s(%v): expected an error about %q, got %s", name, arguments, reason, text)
	}
}

func getNoVariable(string) string { return "" }
