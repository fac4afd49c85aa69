// Package manifest reads labs, personas, scenarios and the redaction policy, and expands a lab into lanes.
// The types are the only description of the format: the schemas and the reader both come from their tags.
package manifest

import "github.com/example/hbwizard/internal/verify/journey"

// Version is the format version of new manifests. Every later release must still read it.
const Version = 1

// Lab specifies the subject, the scenarios, the personas and the devices.
type Lab struct {
	Version     int       `json:"version" jsonschema:"The format's version." min:"1" max:"1"`
	Title       string    `json:"title,omitempty" max:"120"`
	Description string    `json:"description,omitempty" max:"1000"`
	DryRun      bool      `json:"dryRun,omitempty" jsonschema:"Plan the lanes and run nothing."`
	Subject     Subject   `json:"subject,omitzero" jsonschema:"What is tested. By default, the project's dev server."`
	Scenarios   []string  `json:"scenarios,omitempty" jsonschema:"Names of scenarios. By default, a built-in two-step journey." max:"64"`
	Personas    []string  `json:"personas,omitempty" jsonschema:"Names of personas. By default, each scenario's own." max:"64"`
	Devices     []string  `json:"devices,omitempty" jsonschema:"By default, both." enum:"desktop mobile" max:"2"`
	Model       *Model    `json:"model,omitempty" jsonschema:"Lets a model simulate the personas."`
	Execution   Execution `json:"execution,omitzero"`
	Policies    Policies  `json:"policies,omitzero"`
}

// Subject is an app, or a list of repositories.
type Subject struct {
	AppURL string   `json:"appUrl,omitempty" jsonschema:"The URL of a running app, or the URL at which serve listens."`
	App    string   `json:"app,omitempty" jsonschema:"The app's directory, when the project has several."`
	Serve  []string `json:"serve,omitempty" jsonschema:"The program that serves the app, and its arguments. No shell reads it." max:"64"`
	Env    []string `json:"env,omitempty" jsonschema:"Names of variables that must be set. A model persona can type them without receiving their values." max:"64"`
	Repos  []Repo   `json:"repos,omitempty" jsonschema:"Makes this a smoke lab." max:"64"`
}

// Repo is a repository for a smoke lab to clone.
type Repo struct {
	URL    string `json:"url" jsonschema:"An https, ssh or file URL, or a path relative to the project."`
	Public bool   `json:"public,omitempty" jsonschema:"Lets its name be stored."`
}

// Model is an OpenAI-compatible chat completions endpoint, with its limits.
type Model struct {
	Name     string  `json:"name"`
	BaseURL  string  `json:"baseUrl,omitempty" jsonschema:"By default OPENAI_BASE_URL, or else OpenAI's."`
	KeyEnv   string  `json:"keyEnv,omitempty" jsonschema:"The name of the variable that contains the key. By default, OPENAI_API_KEY."`
	MaxTurns int     `json:"maxTurns,omitempty" jsonschema:"The maximum number of replies in one lane." min:"1" max:"200"`
	MaxUSD   float64 `json:"maxUsd,omitempty" jsonschema:"The maximum cost of a run, in US dollars. It needs a price." min:"0"`
	Price    *Price  `json:"price,omitempty"`
}

// Price is in US dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input" jsonschema:"US dollars for a million tokens." min:"0"`
	Output float64 `json:"output" jsonschema:"US dollars for a million tokens." min:"0"`
	AsOf   string  `json:"asOf" jsonschema:"The date of the price, such as 2027-01-31."`
}

// Execution contains the limits of a run.
type Execution struct {
	Concurrency    int    `json:"concurrency,omitempty" jsonschema:"The number of concurrent lanes, locally or in each sandbox. By default, 4." min:"1" max:"16"`
	TimeoutSeconds int    `json:"timeoutSeconds,omitempty" jsonschema:"The timeout of one lane. By default, 300." min:"1" max:"3600"`
	ReadySeconds   int    `json:"readySeconds,omitempty" jsonschema:"The timeout for the app to serve a page. By default, 120." min:"1" max:"120"`
	Substrate      string `json:"substrate,omitempty" jsonschema:"Where the app and the browser run. By default, local." enum:"local e2b"`
	E2B            *E2B   `json:"e2b,omitempty" jsonschema:"The sandboxes of substrate e2b."`
}

// E2B configures hosted sandboxes. In a Plan it is nil unless the substrate is e2b.
type E2B struct {
	MaxSandboxes int      `json:"maxSandboxes" jsonschema:"The maximum number of sandboxes in a run." min:"1" max:"64"`
	MaxMinutes   int      `json:"maxMinutes" jsonschema:"The maximum duration of a run, including setup. E2B then kills its sandboxes." min:"1" max:"1440"`
	Template     string   `json:"template,omitempty" jsonschema:"The E2B template. By default, base."`
	Install      []string `json:"install,omitempty" jsonschema:"The program that installs the app's dependencies, and its arguments. By default, the package manager's install." max:"64"`
	Env          []string `json:"env,omitempty" jsonschema:"Names of the variables that the install and the app's server receive." max:"64"`
}

// Policies opt in to traffic to hosts other than loopback.
type Policies struct {
	AllowPublicTargets bool     `json:"allowPublicTargets,omitempty" jsonschema:"Lets lanes visit hosts other than loopback."`
	SendSDKTraffic     bool     `json:"sendSdkTraffic,omitempty" jsonschema:"Lets the SDK's requests reach its ingestion service."`
	AllowedURLs        []string `json:"allowedUrls,omitempty" jsonschema:"URL prefixes to which lanes may send beacons and mutating requests, such as an identity provider's." max:"64"`
}

// Persona is a synthetic user.
type Persona struct {
	Version     int      `json:"version" jsonschema:"The format's version." min:"1" max:"1"`
	Name        string   `json:"name" max:"80"`
	Summary     string   `json:"summary,omitempty" max:"280"`
	Traits      Traits   `json:"traits,omitzero"`
	Constraints []string `json:"constraints,omitempty" jsonschema:"Things that this user would or would not do." max:"8"`
}

// Traits direct a model. A scripted lane ignores them.
type Traits struct {
	Patience            string `json:"patience,omitempty" enum:"low medium high"`
	TechnicalConfidence string `json:"technicalConfidence,omitempty" enum:"low medium high"`
	AccessibilityNeeds  string `json:"accessibilityNeeds,omitempty" max:"80"`
}

// Scenario is a journey: steps for a script, or a goal and success rules for a model.
type Scenario struct {
	Version   int      `json:"version" jsonschema:"The format's version." min:"1" max:"1"`
	Title     string   `json:"title,omitempty" max:"120"`
	Persona   string   `json:"persona,omitempty" jsonschema:"The persona to use when the lab lists none."`
	Goal      string   `json:"goal,omitempty" jsonschema:"The user's goal, which a model receives." max:"1000"`
	StartPath string   `json:"startPath,omitempty" jsonschema:"Opened first, unless the first step is a goto. By default, the app's URL."`
	Steps     []Step   `json:"steps,omitempty" jsonschema:"The script. A model continues after the last." max:"100"`
	Success   []Expect `json:"success,omitempty" jsonschema:"A model's lane passes when any of these is observed. The model never sees them." max:"16"`
}

// Step is one action of a scenario.
type Step = journey.Step

// Expect is a set of conditions that must all be met.
type Expect = journey.Expect

// Policy specifies which values are private, and how screenshots are stored.
type Policy struct {
	Version       int      `json:"version" jsonschema:"The format's version." min:"1" max:"1"`
	Screenshots   string   `json:"screenshots,omitempty" jsonschema:"By default raw, which keeps a run from being shareable." enum:"raw blurred none"`
	PrivateFields []string `json:"privateFields,omitempty" jsonschema:"CSS for fields that are private, besides passwords, cards and one-time codes." max:"64"`
	Patterns      []string `json:"patterns,omitempty" jsonschema:"Regular expressions for more text to remove from what is stored." max:"64"`
}
