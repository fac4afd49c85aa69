package security

import (
	"slices"
	"strings"
)

// RemoveCredentials returns an environment without the wizard's and the agent's credentials.
// Package managers, dev servers and project checks run a project's code, so they receive this environment.
func RemoveCredentials(environment []string) []string {
	return slices.DeleteFunc(slices.Clone(environment), func(variable string) bool {
		return isGitHubToken(variable) || slices.ContainsFunc([]string{
			"ANTHROPIC_", "CLAUDE_CODE_", "CLAUDE_CONFIG_DIR=", "OPENAI_", "HB_", "E2B_", "VERCEL_AUTOMATION_BYPASS_SECRET=",
		}, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(variable), prefix) })
	})
}

// FilterGitHubTokens returns the GitHub tokens in an environment, which a registry or git's credential helper can require.
func FilterGitHubTokens(environment []string) []string {
	return slices.DeleteFunc(slices.Clone(environment), func(variable string) bool { return !isGitHubToken(variable) })
}

func isGitHubToken(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
	return name == "GITHUB_TOKEN" || name == "GH_TOKEN"
}
