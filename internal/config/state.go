package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
)

// GetStateDir returns the directory for the journals and screenshots of the repository at root.
func GetStateDir(root string) (string, error) {
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) && runtime.GOOS == "windows" {
		base = os.Getenv("LocalAppData")
	}
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("finding a directory for the undo journal: %w; set XDG_STATE_HOME", err)
		}
		base = filepath.Join(home, ".local", "state")
	}
	digest := sha256.Sum256([]byte(root))
	return path.Join(filepath.ToSlash(base), "hbwizard", hex.EncodeToString(digest[:8])), nil
}

// RunConfig is what the wizard passes to the MCP server and the hooks of an agent that it starts. It contains secrets.
type RunConfig struct {
	Dir         string // the project
	App         string
	Journal     string
	Settings    Settings
	Environment []string // the user's, which package managers need and the agent does not get
	FastModel   string   // may not write files
	AbortFile   string   // a guard that aborts the run writes the reason here
}

// ReadRunConfig reads the file that --run names.
func ReadRunConfig(file string) (RunConfig, error) {
	var runConfig RunConfig
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &runConfig)
	}
	if err != nil {
		return runConfig, fmt.Errorf("reading --run: %w", err)
	}
	return runConfig, nil
}
