// Package config resolves flags and environment variables into settings. It is the only
// package that knows the names of the wizard's environment variables.
package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// BrowserVariable names the environment variable that overrides the search for a browser.
const BrowserVariable = "HB_WIZARD_BROWSER"

// Environment is the wizard's configuration from environment variables. The zero value has no variables set.
type Environment struct {
	APIKey, Project, ProjectName string
	IngestionURL, DashboardURL   string
	StagingBypass                string
	BrowserPath                  string

	Model, FastModel  string
	Anthropic, OpenAI Endpoint
	Upload            Upload
	GitHub            Endpoint
	E2B               E2B

	NoTelemetry, Debug, StopRemarks bool
	NoColor, IsDumbTerminal         bool

	getenv func(string) string
}

// Endpoint is a hosted service.
type Endpoint struct{ APIKey, BaseURL string }

// E2B contains the variables of the hosted sandboxes, which the official clients read too.
type E2B struct{ APIKey, Domain, APIURL, SandboxURL string }

// Upload contains the defaults of `wizard upload-sourcemaps`.
type Upload struct{ APIKey, Release, Dist, Commit string }

// Load reads the variables through getenv.
func Load(getenv func(name string) string) Environment {
	isTrue := func(name string) bool {
		return slices.Contains([]string{"1", "true", "yes"}, strings.ToLower(strings.TrimSpace(getenv(name))))
	}
	return Environment{
		APIKey:         strings.TrimSpace(getenv(APIKeyVariable)),
		Project:        getenv("HB_WIZARD_LOCAL_PROJECT"),
		ProjectName:    getenv("HB_WIZARD_LOCAL_PROJECT_NAME"),
		IngestionURL:   getenv("HB_INGESTION_URL"),
		DashboardURL:   getenv("HB_DASHBOARD_URL"),
		StagingBypass:  cmp.Or(getenv("HB_STAGING_PROTECTION_BYPASS"), getenv("VERCEL_AUTOMATION_BYPASS_SECRET")),
		BrowserPath:    getenv(BrowserVariable),
		Model:          getenv("HB_WIZARD_MODEL"),
		FastModel:      getenv("HB_WIZARD_FAST_MODEL"),
		Anthropic:      Endpoint{getenv("HB_WIZARD_ANTHROPIC_API_KEY"), getenv("HB_WIZARD_ANTHROPIC_BASE_URL")},
		OpenAI:         Endpoint{getenv("OPENAI_API_KEY"), getenv("OPENAI_BASE_URL")},
		Upload:         Upload{getenv("HB_API_KEY"), getenv("HB_RELEASE"), getenv("HB_DIST"), getenv("HB_COMMIT_SHA")},
		GitHub:         Endpoint{strings.TrimSpace(cmp.Or(getenv("GH_TOKEN"), getenv("GITHUB_TOKEN"))), getenv("GITHUB_API_URL")},
		E2B:            E2B{strings.TrimSpace(getenv("E2B_API_KEY")), getenv("E2B_DOMAIN"), getenv("E2B_API_URL"), getenv("E2B_SANDBOX_URL")},
		NoTelemetry:    isTrue("HB_WIZARD_NO_TELEMETRY") || isTrue("DO_NOT_TRACK"),
		Debug:          isTrue("HB_WIZARD_DEBUG"),
		StopRemarks:    isTrue("HB_WIZARD_STOP_REMARKS"),
		NoColor:        getenv("NO_COLOR") != "",
		IsDumbTerminal: getenv("TERM") == "dumb",
		getenv:         getenv,
	}
}

// Get returns a variable whose name comes from the user's project or lab.
func (e Environment) Get(name string) string {
	if e.getenv == nil {
		return ""
	}
	return e.getenv(name)
}

// ListSecrets returns the credentials among the variables. Unset ones are empty.
func (e Environment) ListSecrets() []string {
	return []string{e.APIKey, e.StagingBypass, e.Anthropic.APIKey, e.OpenAI.APIKey, e.Upload.APIKey, e.GitHub.APIKey, e.Get("GITHUB_TOKEN"), e.E2B.APIKey}
}

// Budget limits an agent's run.
type Budget struct {
	MaxTurns      int
	Timeout       time.Duration
	ReviseTimeout time.Duration // starts when the app initializes the SDK
	MaxCost       float64       // in US dollars; 0 for no limit
}

// ParseBudget returns the limits that the variables set. It is separate from Load so that an invalid value fails only an install.
func (e Environment) ParseBudget() (budget Budget, err error) {
	parseInteger := func(name string, defaultValue int) int {
		value, parseErr := strconv.Atoi(cmp.Or(e.Get(name), strconv.Itoa(defaultValue)))
		if parseErr != nil || value <= 0 {
			err = fmt.Errorf("%s %q is not a positive integer", name, e.Get(name))
		}
		return value
	}
	budget = Budget{
		MaxTurns:      parseInteger("HB_WIZARD_MAX_TURNS", 75),
		Timeout:       time.Duration(parseInteger("HB_WIZARD_MAX_MS", 600_000)) * time.Millisecond,
		ReviseTimeout: time.Duration(parseInteger("HB_WIZARD_REVISE_MAX_MS", 300_000)) * time.Millisecond,
	}
	return budget, err
}
