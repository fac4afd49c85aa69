package resolve_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/resolve"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func newResolver(t *testing.T) *resolve.Resolver {
	t.Helper()
	files := fixture.Project{}.With(
		"package.json", `{"workspaces": ["web", "packages/*"]}`,
		"web/package.json", `{"imports": {"#lib/*": "./src/lib/*.ts"}, "dependencies": {"linked": "file:../linked"}}`,
		"web/tsconfig.json", `{"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["./*"], "@/special/*": ["./lib/*"]}}}`,
		"packages/ui/package.json", `{"name": "@shop/ui", "exports": {".": {"node": "./server.js", "browser": "./client.js"}, "./parts/*": "./dist/parts/*.js"}}`,
		"linked/package.json", `{"main": "main.js"}`)
	for name := range strings.FieldsSeq(`web/src/main.ts web/src/a.ts web/src/a.js web/src/lib/index.tsx web/src/lib/b.ts web/src/View.vue
		packages/ui/server.js packages/ui/client.js packages/ui/src/parts/button.ts linked/main.js web/node_modules/react/index.js`) {
		files = files.With(name, "\n")
	}
	repo, err := project.Open(files.WriteTempDir(t))
	if err != nil {
		t.Fatal(err)
	}
	return &resolve.Resolver{Repo: repo, Dir: repo.Dir + "/web", Aliases: []resolve.Alias{{Name: "~", Target: repo.Dir + "/web/src"}}, Roots: []string{repo.Dir + "/web/node_modules"}}
}

func TestResolve(t *testing.T) {
	resolver := newResolver(t)
	root := resolver.Repo.Root + "/"
	for specifier, expected := range map[string]string{
		"./a": "web/src/a.ts", "./a.js": "web/src/a.js", "./lib/b.js": "web/src/lib/b.ts", "./lib": "web/src/lib/index.tsx",
		"./View": "web/src/View.vue", "/src/a.ts?v=1": "web/src/a.ts", "~/lib/b": "web/src/lib/b.ts", "@/a": "web/src/a.ts",
		"@/special/b": "web/src/lib/b.ts", "lib/b": "web/src/lib/b.ts", "#lib/b": "web/src/lib/b.ts", "linked": "linked/main.js",
		"@shop/ui": "packages/ui/client.js", "@shop/ui/parts/button": "packages/ui/src/parts/button.ts",
		"@shop/ui/server.js": "", "./a?raw": "", "react": "", "node:fs": "", "../../../outside": "", "": "",
	} {
		if actual := strings.TrimPrefix(resolver.Resolve(root+"web/src/main.ts", specifier), root); actual != expected {
			t.Errorf("%q resolves to %q, expected %q", specifier, actual, expected)
		}
	}
}

func TestGlobExpandsAliases(t *testing.T) {
	resolver := newResolver(t)
	for _, pattern := range []string{"./lib/*.ts", "~/lib/*.ts", "/src/lib/*.ts"} {
		if diff := cmp.Diff([]string{resolver.Dir + "/src/lib/b.ts"}, resolver.ExpandGlob(resolver.Dir+"/src/main.ts", pattern)); diff != "" {
			t.Errorf("%s: %s", pattern, diff)
		}
	}
}
