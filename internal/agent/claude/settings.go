package claude

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/pkg/security"
)

type object = map[string]any

// buildArguments writes the pinned settings into the private directory, and returns the command line that uses them.
func (c *Code) buildArguments(task *agent.Task) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	newHooks := func(onFailure object) []object {
		command := object{"type": "command", "command": self, "args": []string{"hook", "--run", task.RunFile}, "timeout": 10}
		maps.Copy(command, onFailure)
		return []object{{"hooks": []object{command}}}
	}
	blocking := newHooks(object{"onFailure": "block"}) // otherwise a broken hook lets reads through
	settings := object{
		"permissions": object{"deny": listDeniedReads()},
		"hooks":       object{"SessionStart": newHooks(nil), "PreToolUse": blocking, "PostToolUse": blocking, "PostToolUseFailure": blocking},
	}
	tools := "Read,Edit,Write,Glob,Grep"
	if c.AllowShell {
		tools += ",Bash"
		settings["sandbox"] = object{
			"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false, "autoAllowBashIfSandboxed": false,
			"filesystem": object{"denyRead": []string{task.RunFile, getTokenFile(task)}},
		}
	}
	if c.AllowShell && c.Token != "" { // a token in the environment would reach every shell command
		settings["apiKeyHelper"] = "cat '" + strings.ReplaceAll(getTokenFile(task), "'", `'\''`) + "'"
		err = os.WriteFile(getTokenFile(task), []byte(c.Token), 0o600)
	}
	settingsFile, settingsErr := task.WritePrivateJSON("settings.json", settings)
	servers, serversErr := task.WritePrivateJSON("mcp.json", object{"mcpServers": object{mcpspec.ServerName: object{
		"type": "stdio", "command": self, "args": []string{"mcp", "serve", "--run", task.RunFile}, "alwaysLoad": true,
		"env": object{"ANTHROPIC_AUTH_TOKEN": "", "ANTHROPIC_API_KEY": "", "ANTHROPIC_CUSTOM_HEADERS": ""},
	}}})
	rules := filepath.Join(task.PrivateDir, "rules.md")
	args := []string{
		c.binary, "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--model", task.GetInitialModel(),
		"--restricted", "--setting-sources", "", "--settings", settingsFile, "--strict-mcp-config", "--mcp-config", servers,
		"--append-system-prompt-file", rules, "--tools", tools, "--permission-mode", "dontAsk",
		"--disable-slash-commands", "--no-session-persistence", "--max-turns", strconv.Itoa(task.MaxTurns),
	}
	if task.MaxCost > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(task.MaxCost, 'f', -1, 64))
	}
	// On the command line the rules apply even if the settings file is dropped.
	args = append(append(args, "--disallowedTools"), listDeniedReads()...)
	return args, errors.Join(err, settingsErr, serversErr, os.WriteFile(rules, []byte(agent.Rules), 0o600))
}

func getTokenFile(task *agent.Task) string { return filepath.Join(task.PrivateDir, "token") }

// buildBaseEnvironment is built from nothing, so that no inherited credential or endpoint reaches Claude Code.
func buildBaseEnvironment() []string {
	environment := []string{
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ENABLE_TOOL_SEARCH=false", "CLAUDE_CODE_MAX_RETRIES=3",
		// An attachment bypasses the hook: when a tool changes a file that the model has edited, one shows the surrounding lines.
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",
	}
	for _, name := range []string{
		"HOME", "PATH", "TMPDIR", "USER", "XDG_STATE_HOME", // to find programs, a login and the journal
		"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy", "NODE_EXTRA_CA_CERTS",
		"SystemRoot", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "PATHEXT", "ComSpec",
	} {
		if value, ok := os.LookupEnv(name); ok {
			environment = append(environment, name+"="+value)
		}
	}
	return environment
}

func (c *Code) buildEnvironment(task *agent.Task) []string {
	environment := buildBaseEnvironment()
	setIf := func(name, value string, condition bool) {
		if condition && value != "" {
			environment = append(environment, name+"="+value)
		}
	}
	setIf("ANTHROPIC_BASE_URL", c.BaseURL, true)
	setIf("ANTHROPIC_CUSTOM_HEADERS", c.Header, true)
	setIf("ANTHROPIC_AUTH_TOKEN", c.Token, c.Bearer && !c.AllowShell)
	setIf("ANTHROPIC_API_KEY", c.Token, !c.Bearer && !c.AllowShell)
	setIf("CLAUDE_CONFIG_DIR", filepath.Join(task.PrivateDir, "config"), c.Token != "") // it would hide the user's own login
	return environment
}

// listDeniedReads returns the sensitive paths as Claude Code's deny rules, which also hide files from Grep and Glob.
func listDeniedReads() []string {
	files, exceptions, directories := security.ListSensitivePatterns()
	var rules []string
	appendRules := func(format string, patterns []string) {
		for _, pattern := range patterns {
			rules = append(rules, fmt.Sprintf(format, pattern))
		}
	}
	appendRules("Read(**/%s)", files)
	appendRules("Read(!%s)", exceptions)
	appendRules("Read(**/%s/**)", directories)
	return rules
}
