// Package mcphost registers the wizard's MCP server in the config files of coding agents and editors.
package mcphost

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
)

// Scope selects one of a host's config files.
type Scope string

// The scopes.
const (
	Project Scope = "project"
	User    Scope = "user"
)

// Host is a program that starts MCP servers.
type Host struct {
	ID, Title string
	// Next is what the user does once the server is added.
	Next string

	format      format
	projectFile string   // "" if it has none
	markerFiles []string // files that indicate its use in a project
	user        userFile
	readsJSONC  bool // a .jsonc file takes precedence over its .json file
}

// userFile is name in the directory that dirVariable specifies, else in dir below base.
type userFile struct {
	base                   func() (string, error)
	dir, name, dirVariable string
}

// newVariableBase returns a base that is the value of variable, else dir below the home directory.
func newVariableBase(variable, dir string) func() (string, error) {
	return func() (string, error) {
		if value := os.Getenv(variable); value != "" {
			return value, nil
		}
		home, err := os.UserHomeDir()
		return filepath.Join(home, dir), err
	}
}

// getDotConfigDir is os.UserConfigDir, except that it returns ~/.config on macOS too.
func getDotConfigDir() (string, error) {
	if runtime.GOOS != "darwin" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".config"), err
}

// ListHosts lists the hosts that the server can be registered with.
func ListHosts() []Host {
	common := jsonFormat{section: "mcpServers"}
	return []Host{{
		ID: "claude-code", Title: "Claude Code", Next: "Start Claude Code, and approve the server if it asks.",
		format: common, projectFile: ".mcp.json", markerFiles: []string{".mcp.json", ".claude", "CLAUDE.md"},
		user: userFile{base: os.UserHomeDir, name: ".claude.json", dirVariable: "CLAUDE_CONFIG_DIR"},
	}, {
		ID: "cursor", Title: "Cursor", Next: "Restart Cursor, and enable the server in its MCP settings.",
		format: common, projectFile: ".cursor/mcp.json", markerFiles: []string{".cursor", ".cursorrules"},
		user: userFile{base: os.UserHomeDir, dir: ".cursor", name: "mcp.json"},
	}, {
		ID: "vscode", Title: "VS Code", Next: "Start the server from “MCP: List Servers” in VS Code.",
		format: jsonFormat{section: "servers", transport: "stdio"}, projectFile: ".vscode/mcp.json", markerFiles: []string{".vscode"},
		user: userFile{base: os.UserConfigDir, dir: "Code/User", name: "mcp.json"},
	}, {
		ID: "codex", Title: "Codex", Next: "Restart Codex. It reads a project's file only if you trust the project.",
		format: tomlFormat{}, projectFile: ".codex/config.toml", markerFiles: []string{".codex"},
		user: userFile{base: os.UserHomeDir, dir: ".codex", name: "config.toml", dirVariable: "CODEX_HOME"},
	}, {
		ID: "gemini", Title: "Gemini CLI", Next: "Restart Gemini CLI in a trusted directory.",
		format: jsonFormat{section: "mcpServers", forwardsKey: true}, projectFile: ".gemini/settings.json", markerFiles: []string{".gemini", "GEMINI.md"},
		user: userFile{base: newVariableBase("GEMINI_CLI_HOME", ""), dir: ".gemini", name: "settings.json"},
	}, {
		ID: "opencode", Title: "opencode", Next: "Restart opencode.",
		format: jsonFormat{section: "mcp", transport: "local", isCommandList: true}, projectFile: "opencode.json", readsJSONC: true,
		markerFiles: []string{"opencode.json", "opencode.jsonc", ".opencode"},
		user:        userFile{base: newVariableBase("XDG_CONFIG_HOME", ".config"), dir: "opencode", name: "opencode.json"},
	}, {
		ID: "zed", Title: "Zed", Next: "Open the Agent Panel in Zed. It starts a project's server only if you trust the project.",
		format: jsonFormat{section: "context_servers"}, projectFile: ".zed/settings.json", markerFiles: []string{".zed"},
		user: userFile{base: getDotConfigDir, dir: "zed", name: "settings.json"},
	}, {
		ID: "devin", Title: "Devin Desktop", Next: "Restart Devin Desktop.",
		format: common, projectFile: ".devin/mcp_config.json", markerFiles: []string{".devin"},
		user: userFile{base: getDotConfigDir, dir: "devin", name: "mcp_config.json"},
	}, {
		ID: "windsurf", Title: "Windsurf", Next: "Restart Windsurf. In Devin Desktop only the Cascade agent reads this file; for its default agent use --client devin.",
		format: common, markerFiles: []string{".windsurf", ".windsurfrules"},
		user: userFile{base: os.UserHomeDir, dir: ".codeium/windsurf", name: "mcp_config.json"},
	}}
}

// ListIDs lists the names that Find takes.
func ListIDs() []string {
	var ids []string
	for _, host := range ListHosts() {
		ids = append(ids, host.ID)
	}
	return ids
}

// Find returns the host with an ID.
func Find(id string) (Host, error) {
	if i := slices.Index(ListIDs(), id); i >= 0 {
		return ListHosts()[i], nil
	}
	return Host{}, fmt.Errorf("unknown client %q; use one of %s", id, strings.Join(ListIDs(), ", "))
}

// InUse lists the hosts that have files in the project, or in the user's directories.
func InUse(repo *project.Repo, scope Scope) []Host {
	return slices.DeleteFunc(ListHosts(), func(host Host) bool {
		if scope == Project {
			return !slices.ContainsFunc(host.markerFiles, func(marker string) bool {
				return pathExists(path.Join(repo.Dir, marker)) || pathExists(path.Join(repo.Root, marker))
			})
		}
		file, err := host.user.resolvePath()
		return err != nil || !pathExists(file) && (host.user.dir == "" || !pathExists(path.Dir(file)))
	})
}

func pathExists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// ListScopes lists the scopes that the host has, the default first.
func (h Host) ListScopes() []Scope {
	if h.projectFile == "" {
		return []Scope{User}
	}
	return []Scope{Project, User}
}

// Registration is the wizard's entry in one of a host's files.
type Registration struct {
	Scope   Scope
	File    string // as it is shown to the user
	Command Command
}

// ListRegistrations lists the host's files that have the wizard's entry. A file that
// cannot be read is an error, which does not hide what the other one has.
func (h Host) ListRegistrations(repo *project.Repo) ([]Registration, error) {
	var found []Registration
	var errs error
	for _, scope := range h.ListScopes() {
		config, err := h.openConfig(repo, scope)
		if errs = errors.Join(errs, err); err == nil && config.entry != nil {
			found = append(found, Registration{scope, config.displayPath, config.entry.getCommand()})
		}
	}
	return found, errs
}

// resolveFile returns a file's real path, and its display path.
func (h Host) resolveFile(repo *project.Repo, scope Scope) (file, displayPath string, err error) {
	if !slices.Contains(h.ListScopes(), scope) {
		return "", "", fmt.Errorf("%s has no %s file; use --user", h.Title, scope)
	}
	if scope == Project {
		file = h.selectExtension(path.Join(repo.Dir, h.projectFile))
		displayPath = repo.DisplayPath(file)
		file, err = fspath.ResolveWithinRoot(repo.Root, file)
		return file, displayPath, err
	}
	if displayPath, err = h.user.resolvePath(); err != nil {
		return "", "", fmt.Errorf("finding your %s settings: %w", h.Title, err)
	}
	displayPath = h.selectExtension(displayPath)
	file, err = fspath.EvalSymlinks(displayPath) // dotfiles are often symlinks, which must be preserved
	return file, displayPath, err
}

func (h Host) selectExtension(jsonFile string) string {
	if h.readsJSONC && pathExists(jsonFile+"c") {
		return jsonFile + "c"
	}
	return jsonFile
}

func (u userFile) resolvePath() (string, error) {
	dir := os.Getenv(u.dirVariable)
	if dir == "" {
		base, err := u.base()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(base, u.dir)
	}
	file, err := filepath.Abs(filepath.Join(dir, u.name))
	return filepath.ToSlash(file), err
}
