package openai

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/client/chat"
	"github.com/example/hbwizard/internal/guard"
	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/pkg/security/redact"
)

// toolbox is the wizard's MCP server and the file tools, behind the guard.
type toolbox struct {
	task            *agent.Task
	guard           *guard.Guard
	server          *client.Client
	serverToolNames []string
	definitions     []chat.Tool
	close           func()
}

func openToolbox(ctx context.Context, task *agent.Task) (*toolbox, error) {
	policy, guardErr := guard.New(task.RunConfig)
	self, err := os.Executable()
	if err = errors.Join(err, guardErr); err != nil {
		return nil, err
	}
	serverCtx, stop := context.WithCancel(ctx)
	cmd := process.NewCommand(serverCtx, task.Dir, self, "mcp", "serve", "--run", task.RunFile)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start(cmd)); err != nil {
		stop()
		return nil, fmt.Errorf("the wizard's MCP server did not start: %w", err)
	}
	t := &toolbox{task: task, guard: policy, close: func() { stop(); _ = process.Wait(cmd) }}
	t.server = client.NewClient(transport.NewIO(stdout, stdin, nil), client.WithElicitationHandler(t))
	if err := t.loadTools(ctx); err != nil {
		t.close()
		return nil, fmt.Errorf("the wizard's MCP server did not connect: %w", err)
	}
	return t, nil
}

func (t *toolbox) loadTools(ctx context.Context) error {
	if err := t.server.Start(ctx); err != nil {
		return err
	}
	if _, err := t.server.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "wizard"}}}); err != nil {
		return err
	}
	listed, err := t.server.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return err
	}
	addDefinition := func(name, description string, schema any) {
		t.definitions = append(t.definitions, chat.Tool{Name: name, Description: description, Schema: schema})
	}
	for _, tool := range listed.Tools {
		t.serverToolNames = append(t.serverToolNames, tool.Name)
		addDefinition(tool.Name, tool.Description, tool.InputSchema)
	}
	for _, tool := range fileTools {
		addDefinition(tool.name, tool.description, tool.buildSchema())
	}
	return nil
}

// Elicit relays the server's questions to the user.
func (t *toolbox) Elicit(ctx context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	var form agent.Form
	schema, err := json.Marshal(request.Params.RequestedSchema)
	if err = errors.Join(err, json.Unmarshal(schema, &form)); err != nil {
		return nil, err
	}
	action, content := t.task.Elicit(ctx, request.Params.Message, request.Params.URL, form)
	return &mcp.ElicitationResult{ElicitationResponse: mcp.ElicitationResponse{Action: mcp.ElicitationResponseAction(action), Content: content}}, nil
}

// callTool returns the tool's result for the model. An error ends the run.
func (t *toolbox) callTool(ctx context.Context, name string, input map[string]any, model string) (output string, err error) {
	var operation guard.Operation = guard.CallMCP{Server: mcpspec.ServerName, Tool: name}
	run := func() (string, error) { return t.callServer(ctx, name, input) }
	if i := slices.IndexFunc(fileTools, func(tool fileTool) bool { return tool.name == name }); i >= 0 {
		operation = fileTools[i].decodeOperation(input, model)
		run = func() (string, error) { return t.runFileOperation(operation) }
	} else if !slices.Contains(t.serverToolNames, name) {
		return fmt.Sprintf("Error: there is no tool named %q.", name), nil
	}
	decision, err := t.guard.CheckOperation(operation)
	if err == nil && !decision.Deny {
		if output, err = run(); err != nil {
			output = "Error: " + err.Error()
		}
		decision, err = t.guard.CheckResult(operation, output)
	}
	switch {
	case err != nil:
		return "Denied, because the guard failed to check this call.", ctx.Err()
	case decision.Abort:
		return "", errors.New("the guard stopped it: " + strings.TrimSuffix(decision.Reason, "."))
	case decision.Deny:
		return "Denied: " + decision.Reason, nil
	}
	return redact.FromContext(ctx).Redact(output), ctx.Err()
}

func (t *toolbox) callServer(ctx context.Context, name string, input map[string]any) (string, error) {
	result, err := t.server.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: input}})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, content := range result.Content {
		text.WriteString(mcp.GetTextFromContent(content))
	}
	if result.IsError {
		return "", errors.New(text.String())
	}
	return text.String(), nil
}
