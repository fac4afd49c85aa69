package project

import (
	"context"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
)

// compileRegistryCredential matches a credential in .npmrc, .yarnrc, .yarnrc.yml or bunfig.toml.
var compileRegistryCredential = textsearch.CompileLazily(`(?i)(?:_auth|token|password|npmAuthIdent)["']?\s*[=: ]\s*["']?([^\s"',}]+)`)

// WithRedaction returns a context whose Redactor removes the private values of dirs from the output of programs.
func (r *Repo) WithRedaction(ctx context.Context, dirs ...string) context.Context {
	redactor := redact.FromContext(ctx)
	redactor.AddProjectValues(r.listPrivateValues(dirs)...)
	return redact.NewContext(ctx, redactor)
}

// listPrivateValues returns what a program that runs in dirs could read and print: the values
// in env files, registry credentials, and inherited variables with the name of a credential.
func (r *Repo) listPrivateValues(dirs []string) []string {
	var searchDirs, values []string
	for _, dir := range dirs {
		if dir != "" {
			searchDirs = append(searchDirs, r.ListAncestorDirs(dir)...)
		}
	}
	for _, dir := range searchDirs {
		for _, name := range r.ListNames(dir) {
			if strings.HasPrefix(name, ".env") && name != ".env.example" {
				for _, entry := range envfile.Parse(r.ReadText(path.Join(dir, name))) {
					values = append(values, entry.Value, parseURLPassword(entry.Value))
				}
			}
		}
	}
	if packageDir, err := os.UserHomeDir(); err == nil {
		searchDirs = append(searchDirs, filepath.ToSlash(packageDir))
	}
	for _, dir := range searchDirs {
		for _, name := range []string{".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", ".bunfig.toml"} {
			if text := r.ReadText(path.Join(dir, name)); text != "" {
				for _, match := range compileRegistryCredential().FindAllStringSubmatch(text, -1) {
					values = append(values, match[1])
				}
			}
		}
	}
	for _, variable := range security.RemoveCredentials(os.Environ()) {
		name, value, _ := strings.Cut(variable, "=")
		if slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "_AUTH", "_KEY"}, func(word string) bool { return strings.Contains(strings.ToUpper(name), word) }) {
			values = append(values, value)
		}
		values = append(values, parseURLPassword(value))
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

func parseURLPassword(value string) (password string) {
	if parsed, err := url.Parse(value); err == nil {
		password, _ = parsed.User.Password()
	}
	return password
}
