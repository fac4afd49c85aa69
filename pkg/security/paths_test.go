package security_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/pkg/security"
)

func TestPathKinds(t *testing.T) {
	for _, kind := range []struct {
		name                  string
		classify              func(string) bool
		matching, nonMatching string
	}{
		{
			"private", security.IsSensitivePath,
			".env /a/.ENV.local .env. .npmrc::$DATA a/.git/config a/b.pem src/humanbehavior.config.ts .ssh/.env.example cypress.env.json production.env.bak .env.example.bak",
			". .env.example .env.local.sample .env.d.ts src/app.env.ts src/env.ts src/keys.ts .gitignore .github/a.yml app/credentials/page.tsx src/humanbehavior.ts",
		},
		{
			"protected", func(name string) bool { return security.GetWriteRestriction(name) != "" },
			".husky/a Jenkinsfile a/AGENTS.md a/node_modules/b/c.js .eslintrc.json",
			". vite.config.ts package.json src/agents.ts .gitignore",
		},
		{
			"executable", security.IsExecutedByTooling,
			"/a/vite.config.ts svelte.config.js .eslintrc.json scripts/lint.mjs gatsby-node.js app.config.ts",
			"src/main.ts tsconfig.json src/app/app.config.ts src/humanbehavior.config.ts src/scripts/menu.js gatsby-browser.js",
		},
	} {
		for expected, names := range map[bool]string{true: kind.matching, false: kind.nonMatching} {
			for name := range strings.FieldsSeq(names) {
				if kind.classify(name) != expected {
					t.Errorf("%s: expected %s to be %v", name, kind.name, expected)
				}
			}
		}
	}
}
