package lab

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/pkg/security"
)

// variables contains the values of an env file, in memory only. Process variables take precedence.
type variables struct {
	values map[string]string
	getenv func(string) string
}

func readVariables(name string, getenv func(string) string) (variables, error) {
	const maxSize = 1 << 20
	env := variables{map[string]string{}, getenv}
	if name == "" {
		return env, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return env, fmt.Errorf("--env-file: %w; the path is relative to the working directory", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return env, fmt.Errorf("--env-file: %w; pass a file of NAME=value lines", err)
	} else if len(text) > maxSize || slices.Contains(text, 0) {
		return env, fmt.Errorf("--env-file: %s must be UTF-8 text of at most 1 MiB", name)
	}
	for _, entry := range envfile.Parse(string(text)) {
		env.values[entry.Name] = entry.Value
	}
	return env, nil
}

func (v variables) getValue(name string) string { return cmp.Or(v.getenv(name), v.values[name]) }

func (v variables) getFileValue(name string) string { return v.values[name] }

func (v variables) listNames() []string { return slices.Sorted(maps.Keys(v.values)) }

// listAppVariables returns the file's variables for the app's server, without the wizard's credentials.
func (v variables) listAppVariables() []string {
	var entries []string
	for _, name := range v.listNames() {
		entries = append(entries, name+"="+v.getValue(name))
	}
	return security.RemoveCredentials(entries)
}
