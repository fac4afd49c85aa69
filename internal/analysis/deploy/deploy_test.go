package deploy

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

const keyName = "VITE_HUMANBEHAVIOR_API_KEY"

// newMonorepoBuild returns the build of apps/web in a workspace that also has apps/api.
func newMonorepoBuild(t *testing.T, files ...string) *Build {
	t.Helper()
	repo, err := project.Open(fixture.LoadApp("pnpm-monorepo").With("apps/api/package.json", `{"name": "api", "scripts": {"build": "tsc"}}`).
		Replace("package.json", `"scripts": {`, `"scripts": {"cycle": "npm run cycle", "all": "run-s lint:* build", "server": "pnpm -F api build",`).With(files...).WriteTempDir(t))
	if err != nil {
		t.Fatal(err)
	}
	app, err := framework.Select(repo, framework.Selector{Root: "apps/web"})
	if err != nil {
		t.Fatal(err)
	}
	return &Build{repo: repo, app: app, variables: []variable{{name: keyName, isRequired: true}}}
}

func withFile(b *Build, name, text string) *Build {
	return &Build{repo: b.repo.WithOverlay(map[string]string{b.repo.Root + "/" + name: text}), app: b.app, variables: b.variables, files: b.files}
}

func TestRunsBuild(t *testing.T) {
	b := newMonorepoBuild(t, "scripts/release.sh", "set -e\r\ncd apps/web\r\nnpx vite build\r\n", "Makefile", "all: a\na: all\n\tpnpm build\nlint:\n\teslint\n")
	for expected, scripts := range map[bool][]string{
		true: {
			"pnpm build", "pnpm run all", "pnpm --filter web build", "pnpm -r build", "pnpm -C apps/web build", "npm run build -w apps/web", "npm --prefix=apps/web run build",
			"yarn workspace web build", "yarn workspaces foreach -A run build", "bun run --filter '*' build", "cd apps/web && A=1 cross-env B=2 ./node_modules/.bin/vite build",
			"npx turbo@2 run build --filter=web...", "pnpm turbo build --filter=$APP", "turbo run web#build", "turbo build --filter=!api", "nx build web", "nx run web:build:production",
			"nx run-many -t lint,build", "lerna run build", "dotenv -e .env -- pnpm build", "sh -c 'pnpm build'", "./scripts/release.sh", "make",
		},
		false: {
			"", "pnpm install", "pnpm add vite build", "pnpm cycle", "pnpm server", "pnpm --filter api build", "cd apps/api && npm run build", "yarn workspace api build",
			"turbo run build --filter=api", "turbo run lint", "nx build api", "nx run api:build", "go build ./...", "echo 'pnpm build'", "cd apps/web && vite", "make lint", "if (",
		},
	} {
		for _, script := range scripts {
			if actual := b.runsBuild(script, b.repo.Root); actual != expected {
				t.Errorf("%q: result is %v, expected %v", script, actual, expected)
			}
		}
	}
}

func TestResolveArgument(t *testing.T) {
	b := newMonorepoBuild(t, "Dockerfile", "FROM node\n")
	for instructions, expected := range map[string]buildArgument{
		"":                                     {name: keyName},
		"ARG KEY":                              {name: keyName, isDeclared: true},
		"ARG OTHER KEY=":                       {name: keyName, isDeclared: true},
		"ARG KEY\nENV A=1 KEY=\"${KEY}\"":      {name: keyName, isDeclared: true},
		"ARG OTHER\nENV KEY $OTHER":            {name: "OTHER", isDeclared: true},
		"ENV KEY=$OTHER":                       {name: "OTHER"},
		"ARG KEY=literal":                      {isDeclared: true},
		"ARG KEY\nFROM base":                   {name: keyName, isDeclared: true},
		"ARG KEY\nFROM node":                   {name: keyName},
		"ARG OTHER\nRUN echo KEY=$OTHER >.env": {name: "OTHER", isDeclared: true},
	} {
		images := withFile(b, "Dockerfile", "FROM node AS base\n"+strings.ReplaceAll(instructions, "KEY", keyName)+"\nCOPY . .\nRUN pnpm build\n").listImages()
		actual := images[0].resolveArgument(keyName)
		if actual.offset = 0; actual != expected {
			t.Errorf("%q: result is %+v, expected %+v", instructions, actual, expected)
		}
	}
}

// The check uses BuildKit's tree directly, and none of this package's model of a Dockerfile.
func TestDockerfileEditAddsOneArgumentBeforeTheBuildAndIsReversible(t *testing.T) {
	b := newMonorepoBuild(t, "Dockerfile", "FROM node\n")
	random := rand.New(rand.NewPCG(1, 1))
	fillers := []string{"", "# comment", "  # comment \\", "ENV A=1 \\\n  # comment\n  B=2", "RUN <<EOF\n# comment\nFROM x\nEOF", "copy . .", "FROM base", "ARG A", "\tRUN true"}
	listFillers := func() (text string) {
		for range random.IntN(4) {
			text += fillers[random.IntN(len(fillers))] + "\n"
		}
		return text
	}
	dump := func(text string) (lines []string) {
		result, err := parser.Parse(strings.NewReader(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		return mapItems(result.AST.Children, (*parser.Node).Dump)
	}
	for range 300 {
		text := "# syntax=docker/dockerfile:1\nFROM node AS base\n" + listFillers() + "RUN pnpm \\\n  build\n" + listFillers()
		if random.IntN(2) == 0 {
			text = source.BOM + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\r\n")
		}
		fixed, expected := withFile(b, "Dockerfile", text).FindProblems()[0].FixedText, dump(text)
		expected = slices.Insert(expected, slices.IndexFunc(expected, func(line string) bool { return strings.Contains(line, "pnpm") }), `arg "`+keyName+`"`)
		edited := withFile(b, "Dockerfile", fixed)
		if !slices.Equal(dump(fixed), expected) || len(edited.FindProblems()) > 0 || Remove(edited.repo, b.app, nil)[b.repo.Root+"/Dockerfile"] != text {
			t.Fatalf("%q became %q", text, fixed)
		}
	}
}

func TestRemoveKeepsVariablesThatAnotherAppShares(t *testing.T) {
	b := newMonorepoBuild(t, "apps/admin/package.json", `{"dependencies": {"humanbehavior-js": "0.5.70"}}`,
		"turbo.json", `{"tasks": {"build": {"env": ["`+keyName+`"]}}}`,
		"Dockerfile", "FROM node\nARG "+keyName+"\nCOPY apps/web/index.html apps/web/humanbehavior.js ./\n")
	texts := Remove(b.repo, b.app, []string{b.app.Dir + "/humanbehavior.js"})
	if expected := "FROM node\nARG " + keyName + "\nCOPY apps/web/index.html ./\n"; len(texts) != 1 || texts[b.repo.Root+"/Dockerfile"] != expected {
		t.Errorf("texts are %q, expected only the Dockerfile %q", texts, expected)
	}
}

func TestInvalidConfigsCauseNoPanic(t *testing.T) {
	names := []string{"Dockerfile", "compose.yaml", "turbo.json", "nx.json", "fly.toml", ".dockerignore", ".github/workflows/a.yml"}
	valid := []string{
		"FROM node AS a\nCOPY . .\nENV A=1\nRUN --mount=type=bind,source=. pnpm build\n", "services:\n  a:\n    build:\n      args: [" + keyName + "2, " + keyName + "]\n  b:\n    build: .\n",
		`{"tasks": {"build": {"env": ["!VITE_*"]}}}`, `{"plugins": [], "namedInputs": {"default": ["default", {"env": "A"}]}}`, "[env]\nA = 1\n", "*\n!a[\n",
		"jobs:\n  a:\n    steps:\n      - run: docker build . && fly deploy\n      - run: pnpm build && rsync a b\n",
	}
	var files []string
	for i, name := range names {
		files = append(files, name, valid[i])
	}
	b := newMonorepoBuild(t, files...)
	b.files = []string{b.app.Dir + "/src/main.tsx"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 400 {
		i := random.IntN(len(names))
		start := random.IntN(len(valid[i]))
		end := min(start+random.IntN(12), len(valid[i]))
		text := valid[i][:start] + []string{"", "", "\n", "[]", "{}", "null", "&a ", "*a", `"`, " "}[random.IntN(10)] + valid[i][end:]
		damaged := withFile(b, names[i], text)
		for _, problem := range damaged.FindProblems() {
			if problem.Offset > len(damaged.repo.ReadText(problem.File)) || problem.Message == "" {
				t.Fatalf("%q: invalid problem %+v", text, problem)
			}
		}
		damaged.ListSteps()
		Remove(damaged.repo, b.app, b.files)
	}
}
