package project_test

import (
	"fmt"
	"path"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/testutil/tracefixture"
)

func openFiles(t *testing.T, pairs ...string) *project.Repo {
	t.Helper()
	return tracefixture.OpenRepo(t, fixture.Project{}.With(pairs...).WriteTempDir(t))
}

func TestOpenFindsTheRoot(t *testing.T) {
	for name, testCase := range map[string]struct {
		files        []string
		expectedRoot string
	}{
		"git checkout":     {[]string{".git/HEAD", "x"}, "."},
		"workspace member": {[]string{"package.json", `{"workspaces": {"packages": ["apps/*"]}}`}, "."},
		"excluded member":  {[]string{"pnpm-workspace.yaml", "packages: ['apps/*', '!apps/web']\n"}, "apps/web"},
		"single package":   {nil, "apps/web"},
	} {
		dir := fixture.Project{}.With(testCase.files...).With("apps/web/package.json", "{}").WriteTempDir(t)
		if root := fspath.Rel(dir, tracefixture.OpenRepo(t, dir+"/apps/web").Root); root != testCase.expectedRoot {
			t.Errorf("%s: root is %q, expected %q", name, root, testCase.expectedRoot)
		}
	}
	if _, err := project.Open(t.TempDir() + "/missing"); err == nil {
		t.Error("expected an error for a missing directory")
	}
}

func TestIsVersionAtLeast(t *testing.T) {
	for versionRange, expected := range map[string][2]bool{
		"^15.3.0": {true, true}, "15.4.0-canary.1": {true, true}, ">=16": {true, true}, "16.x": {true, true},
		"~15.2.0": {false, true}, "14": {false, true}, "^15.0.0": {false, false}, "latest": {false, false},
		"workspace:*": {false, false}, "": {false, false}, "catalog:": {true, true}, "catalog:legacy": {false, true},
	} {
		repo := openFiles(t, "package.json", fmt.Sprintf(`{"dependencies": {"next": %q}}`, versionRange),
			"pnpm-workspace.yaml", "catalog: {next: ^16.0.0}\ncatalogs: {legacy: {next: ^13.0.0}}\n")
		if isAtLeast, known := repo.IsVersionAtLeast(repo.Dir, "next", "15.3.0"); [2]bool{isAtLeast, known} != expected {
			t.Errorf("range %q: result is %v %v, expected %v", versionRange, isAtLeast, known, expected)
		}
	}
	repo := openFiles(t, "package.json", `{"dependencies": {"next": "^15.0.0"}}`, "node_modules/next/package.json", `{"version": "15.1.0"}`)
	if !repo.IsVersionBelow(repo.Dir, "next", "15.3.0") {
		t.Error("expected the installed version to take precedence over the range")
	}
}

func TestIsSideEffectFree(t *testing.T) {
	for sideEffects, expected := range map[string]bool{"true": false, "null": false, "false": true, `["*.css"]`: true, `["*.js"]`: false, `["./src/a.js"]`: false} {
		repo := openFiles(t, "package.json", `{"sideEffects": `+sideEffects+`}`)
		if actual := repo.IsSideEffectFree(repo.Dir + "/src/a.js"); actual != expected {
			t.Errorf("sideEffects %s: result is %v, expected %v", sideEffects, actual, expected)
		}
	}
}

func TestTSConfigsMergeExtendsAndReferences(t *testing.T) {
	repo := openFiles(t,
		"tsconfig.json", `{"files": [], "references": [{"path": "./tsconfig.app.json"}]}`,
		"tsconfig.app.json", "\ufeff// comment\n"+`{"extends": ["./config/base", "./missing"], "include": ["src/**/*"],}`,
		"config/base.json", `{"extends": "../tsconfig.app.json", "compilerOptions": {"strict": true, "paths": {"@/*": ["../src/*"]}}}`)
	configs := repo.FindTSConfigs(repo.Dir)
	if len(configs) != 2 || !configs[0].Empty || !configs[1].Partial || !project.IsTSOptionEnabled(configs, "strict") {
		t.Fatalf("unexpected configs: %+v", configs)
	}
	if diff := cmp.Diff(map[string][]string{"@/*": {repo.Dir + "/src/*"}}, configs[1].Paths); diff != "" {
		t.Error(diff)
	}
	if !configs[1].IncludesFile(path.Join(repo.Dir, "src/a/b.ts")) || configs[1].IncludesFile(path.Join(repo.Dir, "b.ts")) {
		t.Error("expected the config to include only src")
	}
}

func TestWithRedactionRemovesPrivateValuesFromProgramOutput(t *testing.T) {
	values := []string{"env-file-value", "url-password-1", "npmrc-registry-value", "yarn-registry-value", "home-registry-value", "inherited-value"}
	t.Setenv("HOME", fixture.Project{}.With(".npmrc", "_auth="+values[4]+"\n").WriteTempDir(t))
	t.Setenv("NPM_TOKEN", values[5])
	repo := openFiles(t,
		".env", "SETTING="+values[0]+"\n", "web/.env.local", "DATABASE=postgres://user:"+values[1]+"@localhost/db\n",
		".env.example", "SETTING=example-value\n", ".npmrc", "//registry.example.test/:_authToken="+values[2]+"\n",
		"web/.yarnrc.yml", `npmAuthToken: "`+values[3]+"\"\n")
	ctx := repo.WithRedaction(t.Context(), repo.Dir+"/web")
	output := process.NewOutput(ctx)
	cmd := process.NewCommand(ctx, repo.Dir, append([]string{"echo", "example-value"}, values...)...)
	cmd.Stdout = output
	if err := process.Run(cmd); err != nil {
		t.Fatal(err)
	}
	fixture.AssertNotContains(t, output.FormatTail(1), values...)
	fixture.AssertContains(t, output.FormatTail(1), "example-value [redacted]")
}
