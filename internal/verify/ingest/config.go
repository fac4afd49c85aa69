package ingest

import (
	"net/url"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/security"
)

// Config lists the keys and ingestion URLs that a project's files set, in any mode.
// An empty list means that the value is not statically known.
type Config struct{ Keys, URLs []string }

// ReadConfig returns the Config of a traced app.
func ReadConfig(t *trace.Trace, getenv func(string) string) Config {
	app := t.App
	var keyOrigins, urlOrigins trace.Origins
	if calls := t.ListActiveInitCalls(); len(calls) > 0 {
		keyOrigins, urlOrigins = t.ResolveOrigins(calls[0].GetArgument(calls[0].Key)), t.ResolveOrigins(calls[0].GetArgument(calls[0].URL))
	}
	return Config{resolveValues(t, keyOrigins, app.GetSDK().KeyVariable, getenv), resolveValues(t, urlOrigins, app.GetSDK().URLVariable, getenv)}
}

// resolveValues reads defaultVariable if origins is empty, which detects an init call that ignores the variable.
func resolveValues(t *trace.Trace, origins trace.Origins, defaultVariable string, getenv func(string) string) []string {
	env := &t.App.Env
	if len(origins.Reads)+len(origins.Literals) == 0 && env.HasLoader() {
		origins.Reads = []trace.Read{{Variable: framework.Variable{Name: env.Prefixes[0] + defaultVariable}}}
	}
	var values []string
	for _, literal := range origins.Literals {
		values = append(values, literal.Text)
	}
	for _, read := range origins.Reads {
		values = append(values, getenv(read.Name))
		for _, mode := range env.ListModes() {
			values = append(values, env.Lookup(t.Repo.Tree, mode, read.Variable).Value)
		}
	}
	if origins.Unknown || slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, "$") }) {
		return nil
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// AllowsKey reports whether key is one of Keys or, if those are unknown, could be a key.
func (c Config) AllowsKey(key string) bool {
	if len(c.Keys) == 0 {
		return key != "" && key != "undefined" && !strings.Contains(key, " ")
	}
	return slices.Contains(c.Keys, key)
}

// AllowsURL reports whether baseURL is one of URLs or, if those are unknown, has no trailing slash.
func (c Config) AllowsURL(baseURL string) bool {
	return !strings.HasSuffix(baseURL, "/") && (len(c.URLs) == 0 || slices.ContainsFunc(c.URLs, func(expected string) bool {
		return strings.EqualFold(baseURL, expected) || strings.HasPrefix(expected, "/") && strings.HasSuffix(baseURL, expected)
	}))
}

// ListHosts returns the default ingestion host and the project's, except loopback and the host of appURL.
func (c Config) ListHosts(appURL string) []string {
	var hosts []string
	appHost := ""
	if parsed, err := url.Parse(appURL); err == nil {
		appHost = parsed.Hostname()
	}
	for _, ingestionURL := range append([]string{manifests.GetEnv().IngestionURL}, c.URLs...) {
		if parsed, err := url.Parse(ingestionURL); err == nil && parsed.Host != "" && !security.IsLoopback(parsed) && parsed.Hostname() != appHost {
			hosts = append(hosts, parsed.Hostname())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(hosts)))
}
