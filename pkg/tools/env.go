package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
)

type envKeysIn struct {
	FilePath string   `json:"filePath" jsonschema:"relative to the project's root"`
	Keys     []string `json:"keys"`
}

type envKeysOut struct {
	Present []string `json:"present"`
	Missing []string `json:"missing"` // undefined or empty
}

func checkEnvKeys(_ context.Context, c *call, in envKeysIn) (envKeysOut, error) {
	out := envKeysOut{Present: []string{}, Missing: []string{}}
	file, err := recipe.ResolveEnvPath(c.repo, in.FilePath)
	if err != nil {
		return out, err
	}
	text := c.repo.ReadText(file)
	for _, name := range in.Keys {
		if entry, _ := envfile.Lookup(text, name); entry.Value != "" {
			out.Present = append(out.Present, name)
		} else {
			out.Missing = append(out.Missing, name)
		}
	}
	return out, nil
}

type setEnvIn struct {
	FilePath string         `json:"filePath"          jsonschema:"relative to the project's root"`
	Values   map[string]any `json:"values"            jsonschema:"each a string, or {secretRef}"`
	Replace  bool           `json:"replace,omitempty" jsonschema:"overwrite existing values; only if the user approved"`
}

type setEnvOut struct {
	Set  []string `json:"set"`
	Kept []string `json:"kept,omitempty"`
	Next string   `json:"next"`
}

func setEnvValues(ctx context.Context, c *call, in setEnvIn) (setEnvOut, error) {
	names := slices.Sorted(maps.Keys(in.Values))
	variables := make([]recipe.Variable, len(names))
	for i, name := range names {
		var err error
		if variables[i], err = c.resolveVariable(name, in.Values[name], in.Replace); err != nil {
			return setEnvOut{}, err
		}
	}
	changes, kept, err := recipe.PlanVariables(ctx, c.repo, in.FilePath, variables)
	if err != nil {
		return setEnvOut{}, err
	}
	out := setEnvOut{Set: slices.DeleteFunc(append([]string{}, names...), func(name string) bool { return slices.Contains(kept, name) }), Kept: kept, Next: "Call check_install."}
	if len(kept) > 0 {
		out.Next = "The names under kept already had a different value, which is unchanged. Call check_install."
	}
	return out, install.Apply(ctx, &recipe.Plan{Repo: c.repo, Changes: changes}, changeset.KindEnv, c.getInstallOptions(ctx))
}

func (c *call) resolveVariable(name string, value any, replace bool) (recipe.Variable, error) {
	// An agent that the wizard launched runs unattended, so the user cannot have approved a replacement.
	variable := recipe.Variable{Name: name, Replace: replace && c.journalID == ""}
	text, isText := value.(string)
	object, _ := value.(map[string]any)
	reference, isReference := object["secretRef"].(string)
	switch {
	case isText && security.IsReference(text): // a bare reference is never intended as the value
		reference = text
	case isText:
		variable.Value, variable.Secret = text, redact.HasKey(text)
		return variable, nil
	case !isReference:
		return variable, fmt.Errorf(`the value of %s must be a string or {"secretRef": "secret:…"}`, name)
	}
	secret, err := c.vault.Get(reference)
	if variable.Value, variable.Secret = secret, true; reference == c.keyRef {
		variable.Replace = !c.settings.IsPlaceholderKey && (variable.Replace || framework.IsAPIKeyVariable(name))
	}
	return variable, err
}
