// Package claudecode adapts the guard to Claude Code's hook protocol.
package claudecode

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/guard"
)

// maxEventSize accommodates a response that repeats the largest scannable file.
const maxEventSize = 64 << 20

type event struct {
	Name     string    `json:"hook_event_name"`
	Dir      string    `json:"cwd"`
	Model    string    `json:"model"`
	Tool     string    `json:"tool_name"`
	Input    toolInput `json:"tool_input"`
	Response any       `json:"tool_response"`
	Error    any       `json:"error"`
}

type object = map[string]any

// HandleEvent reads an event and writes the decision. After an error the caller must exit with 2, which blocks the call.
func HandleEvent(in io.Reader, out io.Writer, runConfig config.RunConfig) error {
	var e event
	if err := json.NewDecoder(io.LimitReader(in, maxEventSize)).Decode(&e); err != nil {
		return fmt.Errorf("reading the hook event, a JSON object of at most %d MiB: %w", maxEventSize>>20, err)
	}
	if runConfig.Dir = cmp.Or(runConfig.Dir, e.Dir); runConfig.Dir == "" || e.Name == "" {
		return errors.New("the hook event has no hook_event_name or no cwd")
	}
	policy, err := guard.New(runConfig)
	if err != nil {
		return err
	}
	policy.WorkingDir = cmp.Or(e.Dir, policy.WorkingDir)
	operation, reply := decodeOperation(e), object{}
	var decision guard.Decision
	switch e.Name {
	case "PreToolUse":
		if decision, err = policy.CheckOperation(operation); err != nil {
			return err
		}
		permission := object{"hookEventName": e.Name, "permissionDecision": "allow"}
		if decision.Deny {
			permission["permissionDecision"], permission["permissionDecisionReason"] = "deny", decision.Reason
		}
		reply["hookSpecificOutput"] = permission
	case "PostToolUse", "PostToolUseFailure":
		// Exit status 2 does not withhold the result of a finished call; only an abort does.
		if decision, err = policy.CheckResult(operation, collectText([]any{e.Response, e.Error})); err != nil {
			decision = policy.AbortRun("The wizard's guard failed: " + err.Error() + ".")
		}
	default:
		return nil
	}
	if decision.Abort {
		reply["continue"], reply["stopReason"] = false, decision.Reason
	}
	return json.NewEncoder(out).Encode(reply)
}

// collectText joins the strings of a response, whose shape differs from tool to tool.
func collectText(value any) string {
	var lines []string
	switch v := value.(type) {
	case string:
		return v
	case []any:
		for _, item := range v {
			lines = append(lines, collectText(item))
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			lines = append(lines, collectText(v[key]))
		}
	}
	return strings.Join(lines, "\n")
}
