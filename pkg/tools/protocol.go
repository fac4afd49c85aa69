package tools

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// isModernProtocol reports whether the request uses revision 2026-07-28 or later, in which the server sends no requests.
func isModernProtocol(ctx context.Context) bool {
	return mcp.IsModernProtocol(server.RequestProtocolVersion(ctx))
}

// getCapabilities returns the client's capabilities for this request or, in a legacy protocol, for the connection.
func getCapabilities(ctx context.Context) mcp.ClientCapabilities {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientCapabilities != nil {
		return *info.ClientCapabilities
	}
	if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		return session.GetClientCapabilities()
	}
	return mcp.ClientCapabilities{}
}

// inputRequiredError ends a call with input requests. The client repeats the call with its responses.
type inputRequiredError struct{ requests mcp.InputRequests }

func (inputRequiredError) Error() string { return "the call requires input from the client" }

func (e inputRequiredError) toResult() *mcp.CallToolResult {
	result := server.NewInputRequestBuilder("input-requested").ToolResult()
	result.InputRequests = e.requests
	return result
}

// requestInput returns the client's responses to roots and elicitation requests. A request that fails has no response.
// In the modern protocol it returns an inputRequiredError first, so a tool must call it once and before any side effect.
func (c *call) requestInput(ctx context.Context, requests mcp.InputRequests) (mcp.InputResponses, error) {
	if params := c.request.Params; isModernProtocol(ctx) {
		if len(requests) > 0 && params.RequestState == "" && len(params.InputResponses) == 0 {
			return nil, inputRequiredError{requests}
		}
		return params.InputResponses, nil
	}
	// mcp-go's bridge for legacy clients fails the entire call if one request fails.
	responses := mcp.InputResponses{}
	var responsesMu sync.Mutex
	var group sync.WaitGroup
	for id, request := range requests {
		group.Go(func() {
			if response, ok := c.sendLegacyRequest(ctx, request); ok {
				responsesMu.Lock()
				defer responsesMu.Unlock()
				responses[id] = response
			}
		})
	}
	group.Wait()
	return responses, nil
}

func (c *call) sendLegacyRequest(ctx context.Context, request mcp.InputRequest) (_ mcp.InputResponse, ok bool) {
	if request.Elicitation != nil {
		if result, err := c.mcpServer.RequestElicitation(ctx, mcp.ElicitationRequest{Params: *request.Elicitation}); err == nil {
			return mcp.NewElicitationInputResponse(*result), true
		}
	} else if result, err := c.mcpServer.RequestRoots(ctx, mcp.ListRootsRequest{}); err == nil {
		return mcp.NewRootsInputResponse(*result), true
	}
	return mcp.InputResponse{}, false
}

// normalizeArguments removes what clients add to a call, before validation: null in place of an
// absent argument, and wait_for_previous, which Gemini CLI adds to every schema and forwards.
func normalizeArguments(_ context.Context, _ any, request *mcp.CallToolRequest) {
	if arguments := request.GetArguments(); arguments != nil || request.Params.Arguments == nil {
		maps.DeleteFunc(arguments, func(name string, value any) bool { return value == nil || name == "wait_for_previous" })
		request.Params.RawArguments = nil
	}
}

// errCallCancelled is the handler's error for a cancelled call.
var errCallCancelled = errors.New("the call was cancelled")

// cancellationFilter drops the response to a cancelled call. The specification requires none, and mcp-go always writes one.
type cancellationFilter struct{ io.Writer }

// Write receives one message per call. Inside a JSON string the marker's quotes are escaped, so content cannot match it.
func (f cancellationFilter) Write(message []byte) (int, error) {
	if bytes.Contains(message, []byte(`"error":{"code":-32603,"message":"`+errCallCancelled.Error()+`"`)) {
		return len(message), nil
	}
	return f.Writer.Write(message)
}
