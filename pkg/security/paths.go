package security

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var (
	// envTemplates contain names and types without real values, so they are exceptions to sensitiveFiles.
	envTemplates = []string{
		".env*.example", ".env*.sample", ".env*.template", ".env*.dist", ".env*.schema", ".env*.d.ts", ".env-example", ".env-sample", ".env_example",
		"example.env", "sample.env", "template.env", "*.example.env", ".dev.vars.example",
	}
	sensitiveFiles = []string{
		".env*", "*.env", ".dev.vars*", ".flaskenv", "humanbehavior.config.*",
		"*.env.json", "*.env.local", "*.env.bak", "*.env.backup", "*.env.old", "*.env.orig", "*.env.save", "*.env~",
		".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", ".netrc", "_netrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials",
		".sentryclirc", ".mcp.json", ".vault-token", "credentials", "credentials.json", "secrets.json", "secrets.yml", "secrets.yaml", "secrets.toml",
		"service-account*.json", "serviceaccount*.json", "serviceAccount*.json", "*-adminsdk-*.json", "client_secret*.json",
		"*.tfvars", "*.tfstate", "*.tfstate.backup",
		"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
	}
	sensitiveDirectories = []string{".git", ".ssh", ".aws", ".gnupg", ".kube", ".secrets"}

	// lintConfigs are code, or can name code that the tool then loads.
	lintConfigs = []string{
		"eslint.config.*", ".eslintrc*", "prettier.config.*", ".prettierrc*", "stylelint.config.*", ".stylelintrc*",
		"biome.json*", ".oxlintrc*", "oxlint.config.*", "xo.config.*", "tslint.json", "lint-staged.config.*", ".lintstagedrc*",
	}
	scriptExtensions = []string{"*.js", "*.cjs", "*.mjs", "*.ts", "*.cts", "*.mts", "*.sh"}
)

// writeRestrictions list the paths that an agent may not write. Each pattern is matched against every path component.
var writeRestrictions = []struct {
	reason   string
	patterns []string
}{
	{"git's config or hooks", []string{".git", ".gitattributes", ".gitmodules", ".gitconfig", ".githooks", ".husky", "lefthook*.y*ml", ".lefthook*", ".pre-commit-config.yaml", ".simple-git-hooks*"}},
	{"CI config", []string{
		".github", ".gitlab", ".gitlab-ci.y*ml", ".circleci", ".buildkite", ".gitea", ".forgejo", ".woodpecker*", ".ci", ".travis.yml", ".drone.yml",
		"jenkinsfile", "azure-pipelines.y*ml", "bitbucket-pipelines.yml", "cloudbuild.y*ml", "buildspec.y*ml", "*appveyor.yml",
	}},
	{"an agent's or an editor's config", []string{
		".claude*", "claude.md", "claude.local.md", "agents.md", "gemini.md", ".agents", ".cursor*", ".codex", ".gemini", ".windsurf*", ".clinerules",
		".continue", ".aider*", "opencode.json*", ".opencode", ".devin", ".mcp.json", "mcp.json", ".vscode", ".idea", ".zed", ".devcontainer*",
	}},
	{"managed by the package manager", []string{
		"node_modules", ".yarn", ".pnp.*", ".pnpmfile.*", "pnpm-workspace.yaml", "package.yaml", "package.json5", "binding.gyp", "*.patch",
		"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock*",
	}},
	{"lint or format config, which a check would run", lintConfigs},
}

// IsSensitivePath reports whether a model may not read a path: an env, credential or key
// file, or the module that contains the project key. It compares names only, case-insensitively.
func IsSensitivePath(name string) bool {
	components := splitNormalizedPath(name)
	base := components[len(components)-1]
	return !IsEnvTemplate(base) && matchesAnyPattern(base, sensitiveFiles) || hasMatchingComponent(components, sensitiveDirectories)
}

// IsEnvTemplate reports whether name is a template or a type declaration of an env file.
func IsEnvTemplate(name string) bool {
	return matchesAnyPattern(strings.ToLower(path.Base(name)), envTemplates)
}

// ListSensitivePatterns returns the name patterns of IsSensitivePath, for a host that applies rules of its own.
func ListSensitivePatterns() (files, exceptions, directories []string) {
	return slices.Clone(sensitiveFiles), slices.Clone(envTemplates), slices.Clone(sensitiveDirectories)
}

// GetWriteRestriction returns the reason why an agent may not write name, or "" if it may.
// The path is relative to the project.
func GetWriteRestriction(name string) string {
	for _, restriction := range writeRestrictions {
		if hasMatchingComponent(splitNormalizedPath(name), restriction.patterns) {
			return restriction.reason
		}
	}
	return ""
}

// IsExecutedByTooling reports whether a type check, a linter or a formatter may execute the file, based on its name.
func IsExecutedByTooling(name string) bool {
	components := splitNormalizedPath(name)
	base, directory := components[len(components)-1], components[max(0, len(components)-2)]
	switch {
	case matchesAnyPattern(base, lintConfigs):
		return true
	case !matchesAnyPattern(base, scriptExtensions), matchesAnyPattern(base, []string{"humanbehavior.config.*"}):
		return false
	case directory == "app" && strings.HasPrefix(base, "app.config."): // Angular's is the app's own code
		return false
	}
	return matchesAnyPattern(base, []string{"*.config.*", "*.conf.*", ".*", "*.sh", "gatsby-config.*", "gatsby-node.*", "ember-cli-build.*"}) ||
		matchesAnyPattern(directory, []string{"scripts", "bin", "*eslint*", "*prettier*", ".vitepress", ".vuepress"}) && !slices.Contains(components[max(0, len(components)-3):], "src")
}

// splitNormalizedPath returns the components of name in lower case, without the suffixes that Windows ignores.
func splitNormalizedPath(name string) []string {
	components := strings.Split(strings.ToLower(path.Clean(filepath.ToSlash(name))), "/")
	for i, component := range components {
		component, _, _ = strings.Cut(component, ":")
		components[i] = strings.TrimRight(component, ". ")
	}
	return components
}

func matchesAnyPattern(component string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, component) // the patterns above are well formed
		return matched
	})
}

func hasMatchingComponent(components, patterns []string) bool {
	return slices.ContainsFunc(components, func(component string) bool { return matchesAnyPattern(component, patterns) })
}
