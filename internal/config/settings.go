package config

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/security"
)

// PackageManagers are the package managers that the wizard can run.
var PackageManagers = []string{"npm", "pnpm", "yarn", "bun"}

// Flags are the unvalidated install options that the CLI and the MCP server share.
type Flags struct {
	Recording
	Local, SkipDeps                                        bool
	APIKeyFile, IngestionURL, DashboardURL, PackageManager string
}

// Settings are the validated options of an install.
type Settings struct {
	Recording
	Key              string
	IsPlaceholderKey bool   // generated for --local, so it never replaces a value
	URL              string // the ingestion URL
	IsURLExplicit    bool
	SkipDeps         bool
	PackageManager   string
	NoScripts        bool // install scripts could run a config that an agent has edited
}

// Resolve validates flags, with the environment's values as their defaults.
func (e Environment) Resolve(flags Flags) (Settings, Dashboard, error) {
	key := e.APIKey
	var keyErr, managerErr error
	if flags.APIKeyFile != "" {
		key, keyErr = ReadKeyFile(flags.APIKeyFile)
	}
	if name := flags.PackageManager; name != "" && !slices.Contains(PackageManagers, name) {
		managerErr = fmt.Errorf("unknown package manager %q; use one of %s", name, strings.Join(PackageManagers, ", "))
	}
	dashboard, dashboardErr := e.ResolveDashboard(flags.DashboardURL)
	settings, err := NewSettings(key, cmp.Or(flags.IngestionURL, e.IngestionURL), flags.Local)
	if err := cmp.Or(keyErr, dashboardErr, err, managerErr, flags.Validate()); err != nil {
		return Settings{}, Dashboard{}, err
	}
	settings.Recording = flags.Recording
	if settings.SkipDeps, settings.PackageManager = flags.SkipDeps, flags.PackageManager; !settings.IsURLExplicit && !flags.Local {
		settings.URL = dashboard.GetIngestionURL()
	}
	return settings, dashboard, nil
}

// ReadKeyFile returns the project key that file contains.
func ReadKeyFile(file string) (string, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("reading --api-key-file: %w", err)
	}
	content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content) // ValidateKey rejects invalid bytes
	key := strings.TrimSpace(string(content))
	if key == "" {
		return "", errors.New(file + " is empty; put the project key in it")
	}
	return key, nil
}

// NewSettings validates a key and an ingestion URL, either of which may be empty.
// With local and no key it generates a placeholder key.
func NewSettings(key, ingestionURL string, local bool) (Settings, error) {
	settings := Settings{Key: key, URL: strings.TrimRight(ingestionURL, "/"), IsURLExplicit: ingestionURL != ""}
	if local && key == "" {
		settings.Key, settings.IsPlaceholderKey = manifests.GetEnv().LocalKeyPrefix+strings.ToLower(rand.Text()), true
	}
	if !settings.IsURLExplicit {
		if settings.URL = manifests.GetEnv().IngestionURL; local {
			settings.URL = manifests.GetEnv().LocalIngestionURL
		}
	}
	return settings, cmp.Or(ValidateKey(key), security.CheckURL("ingestion", settings.URL))
}
