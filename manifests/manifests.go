// Package manifests embeds the wizard's reference data: the SDK's contract,
// how each bundler loads env files, and the templates of the generated code.
package manifests

import (
	"embed"
	"encoding/json"
	"strings"
	"sync"
)

//go:embed *.json *.md snippets
var files embed.FS

// SDK is the contract of the package that an app records with.
type SDK struct {
	Packages   []Package  `json:"packages"` // the SDK first, then its required companions
	Standalone Standalone `json:"standalone"`
	// Polyfills are the packages that a bundler requires to build the SDK, by the app's variant.
	Polyfills   map[string][]Package `json:"polyfills"`
	KeyVariable string               `json:"keyVariable"`
	URLVariable string               `json:"urlVariable"`
	URLSuffix   string               `json:"urlSuffix"`
	Usage       string               `json:"usage"`
	// Shared is set when an app may use the package for another service too.
	Shared bool `json:"shared"`
	// Exports lists each entry point's names, for when the package is not installed.
	Exports map[string][]string `json:"exports"`
	// BrokenSubpaths maps an entry point to the package that it imports but does not declare.
	BrokenSubpaths    map[string]string  `json:"brokenSubpaths"`
	MissingTypes      *MissingTypes      `json:"missingTypes"`
	InitSignatures    []InitSignature    `json:"starts"`
	ForbiddenPatterns []ForbiddenPattern `json:"forbiddenPatterns"`
	// Signatures are the prefixes of the type declarations that are shown to an agent.
	Signatures []string `json:"signatures"`
	Identify   string   `json:"identify"`
}

// Standalone is the SDK's self-contained build, which script-tag delivery serves.
type Standalone struct {
	Path      string `json:"path"`      // in the package
	Integrity string `json:"integrity"` // of the pinned version's tarball
}

// Package is an npm package and the version range that an install adds.
type Package struct {
	Name  string `json:"name"`
	Range string `json:"range"`
}

// MissingTypes is a package that the SDK's types import but that is not installed, and where the SDK has its types.
type MissingTypes struct {
	Package string `json:"package"`
	Subpath string `json:"subpath"`
	Path    string `json:"path"` // for a project that does not read the exports field
}

// InitSignature is one form of the init call. Its paths lead from the call's arguments to a value.
type InitSignature struct {
	Call    string   `json:"call"`
	Key     []string `json:"key"`
	Options []string `json:"options"`
	URL     []string `json:"url"`
	Client  []string `json:"client"` // a client that was initialized elsewhere, instead of the key
	Then    string   `json:"then"`   // a method that must be called on the result
}

// ForbiddenPattern is an argument that the SDK silently ignores.
type ForbiddenPattern struct {
	Call string   `json:"call"`
	At   []string `json:"at"`
	Fix  string   `json:"fix"`
}

// Name is the SDK's package name.
func (s *SDK) Name() string { return s.Packages[0].Name }

// ParseSubpath returns the entry point that a specifier names, such as "." or "./react".
func (s *SDK) ParseSubpath(specifier string) (string, bool) {
	rest, ok := strings.CutPrefix(specifier, s.Name())
	return "." + rest, ok && (rest == "" || rest[0] == '/')
}

// Environment contains the service's defaults and the env loaders.
type Environment struct {
	DashboardURL        string            `json:"dashboardUrl"`
	StagingIngestionURL string            `json:"stagingIngestionUrl"`
	IngestionURL        string            `json:"ingestionUrl"`
	LocalIngestionURL   string            `json:"localIngestionUrl"`
	IngestionPath       string            `json:"ingestionPath"`
	IngestionEndpoints  []string          `json:"ingestionEndpoints"` // the paths below IngestionPath
	Cookie              string            `json:"cookie"`
	SessionStorageKey   string            `json:"sessionStorageKey"` // in localStorage
	StoragePrefixes     []string          `json:"storagePrefixes"`   // of every cookie and storage key
	Global              string            `json:"global"`
	LocalKeyPrefix      string            `json:"localKeyPrefix"`
	KeyPattern          string            `json:"keyPattern"`
	Loaders             map[string]Loader `json:"loaders"`
}

// Loader is how a bundler gets variables from env files into browser code.
type Loader struct {
	Accessors []string `json:"accessors"` // new code uses the first
	Prefixes  []string `json:"prefixes"`  // new names get the first
	Files     []string `json:"files"`     // in descending order of precedence
	// LiteralOnly is set when the bundler replaces only a literal read, such as process.env.NAME.
	LiteralOnly bool `json:"literalOnly"`
	// ProductionTest is true in a production build. If it is empty, NODE_ENV is tested.
	ProductionTest string `json:"productionTest,omitempty"`
	// Types is the module that declares the accessor, where a project has to refer to it.
	Types string `json:"types,omitempty"`
	// AppliesNodeEnv is set when NODE_ENV in an env file changes the production build.
	AppliesNodeEnv bool `json:"appliesNodeEnv,omitempty"`
}

// GetSDKs returns the contracts by platform: "browser" and "expo".
var GetSDKs = loadJSON[map[string]*SDK]("sdk-integration.json")

// GetEnv returns env.json.
var GetEnv = loadJSON[Environment]("env.json")

// ReadText returns the content of the manifest with the file name name.
func ReadText(name string) string {
	data, _ := files.ReadFile(name)
	return string(data)
}

// loadJSON defers decoding to first use, because the hook process starts once per tool call.
func loadJSON[T any](name string) func() T {
	return sync.OnceValue(func() (value T) {
		data, err := files.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(data, &value)
		}
		if err != nil {
			panic(err) // the file is embedded, so this is a programming error
		}
		return value
	})
}
