package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"runtime/debug"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/diagnostic"
)

// effects describe what a tool does. They determine its annotations, its locking and its directory argument.
type effects struct {
	usesProject bool
	// modifiesFiles is also set for a tool that executes the project's code. It sets destructiveHint,
	// because Codex runs a tool without approval, and outside its sandbox, if that and openWorldHint are false.
	modifiesFiles   bool
	modifiesSession bool
	isIdempotent    bool
	usesNetwork     bool
}

type tool struct {
	mcp.Tool
	effects
	run func(context.Context, *call) (any, error)
}

func defineTool[In, Out any](name, description string, toolEffects effects, run func(context.Context, *call, In) (Out, error)) tool {
	return tool{
		Tool: mcp.NewTool(name, mcp.WithDescription(description), mcp.WithInputSchema[In](), mcp.WithOutputSchema[Out](),
			mcp.WithReadOnlyHintAnnotation(!toolEffects.modifiesFiles && !toolEffects.modifiesSession), mcp.WithDestructiveHintAnnotation(toolEffects.modifiesFiles),
			mcp.WithIdempotentHintAnnotation(toolEffects.isIdempotent), mcp.WithOpenWorldHintAnnotation(toolEffects.usesNetwork)),
		effects: toolEffects,
		run: func(ctx context.Context, c *call) (any, error) {
			var in In
			if err := c.request.BindArguments(&in); err != nil {
				return nil, err
			}
			return run(ctx, c, in)
		},
	}
}

// addDirectoryArgument adds the optional directory argument to the tool's input schema.
func (t *tool) addDirectoryArgument() {
	schema := jsonschema.Schema{Properties: map[string]*jsonschema.Schema{}}
	_ = json.Unmarshal(t.RawInputSchema, &schema) // the same library encoded it
	schema.Properties[directoryArgument] = &jsonschema.Schema{Type: "string", Description: "project path; default: the workspace"}
	t.RawInputSchema, _ = json.Marshal(schema)
}

// newHandler converts an error to a tool error, and redacts every result. A panic's value goes to logger, never to the model.
func (s *session) newHandler(t tool, logger *log.Logger) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
		defer func() {
			if value := recover(); value != nil {
				logger.Print(s.redactor.Clean(fmt.Sprintf("%s panicked: %v\n%s", t.Name, value, debug.Stack())))
				result = mcp.NewToolResultError(t.Name + " failed because of a bug in the wizard. Tell the user, and do not retry.")
			}
		}()
		out, err := (&call{session: s, request: request}).run(ctx, t)
		if ctx.Err() != nil {
			return nil, errCallCancelled
		}
		if required, ok := errors.AsType[inputRequiredError](err); ok {
			return required.toResult(), nil
		}
		if _, ambiguous := errors.AsType[*framework.AmbiguousAppError](err); ambiguous {
			err = diagnostic.WithHint(err, "ask the user which one, and pass it as app")
		}
		var data []byte
		if err == nil {
			data, err = json.Marshal(out)
		}
		if err != nil {
			return mcp.NewToolResultError(s.redactor.Redact(err.Error())), nil
		}
		data = s.redactor.RedactJSON(data)
		return mcp.NewToolResultStructured(json.RawMessage(data), string(data)), nil
	}
}
