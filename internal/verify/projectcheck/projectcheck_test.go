package projectcheck_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/projectcheck"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

const (
	sdkModule = "import { HumanBehaviorTracker } from 'humanbehavior-js';\nHumanBehaviorTracker.init(key); // BAD\n"
	entry     = "old(); // BAD\n"
	// fakeCompiler reports each line that contains BAD.
	fakeCompiler = "#!/bin/sh\ngrep -Hn BAD src/*.ts | sed 's/^\\([^:]*\\):\\([0-9]*\\):\\(.*\\)/\\1(\\2,1): error TS1: \\3/'\n"
)

func createApp(t *testing.T) (dir string) {
	t.Helper()
	fixture.IsolateHome(t)
	dir = fixture.Project{}.With(
		"package.json", `{"dependencies": {"vite": "*", "humanbehavior-js": "*"}}`, "tsconfig.json", `{"include": ["src"]}`,
		"index.html", `<script type="module" src="/src/main.ts"></script>`, "src/main.ts", entry,
		"node_modules/humanbehavior-js/package.json", `{"version": "0.5.70"}`, "node_modules/.bin/tsc", fakeCompiler).WriteTempDir(t)
	fixture.RequireNoError(t, os.Chmod(dir+"/node_modules/.bin/tsc", 0o755))
	return dir
}

// writeJournaled changes files, given as name and content in turn, in one run.
func writeJournaled(t *testing.T, dir string, kind changeset.Kind, pairs ...string) {
	t.Helper()
	journal, err := changeset.Begin(dir, kind)
	fixture.RequireNoError(t, err)
	defer journal.Close()
	for pair := range slices.Chunk(pairs, 2) {
		fixture.RequireNoError(t, journal.BeginExternalWrite(dir+"/"+pair[0]))
		fixture.WriteFiles(t, dir, pair...)
	}
	fixture.RequireNoError(t, journal.EndExternalWrite())
}

func assertTypeCheck(t *testing.T, dir, revision string, expected projectcheck.Verdict, expectedFiles ...string) projectcheck.Result {
	t.Helper()
	repo, err := project.Open(dir)
	fixture.RequireNoError(t, err)
	app, err := framework.Select(repo, framework.Selector{})
	fixture.RequireNoError(t, err)
	baseline, err := projectcheck.FindBaseline(t.Context(), repo, revision)
	fixture.RequireNoError(t, err)
	result := projectcheck.Run(t.Context(), repo, app, projectcheck.Typecheck, baseline)
	var files []string
	for _, diagnostic := range result.Diagnostics {
		files = append(files, diagnostic.File)
	}
	if result.Verdict != expected || !slices.Equal(files, expectedFiles) {
		t.Errorf("got %+v, expected %s in %v", result, expected, expectedFiles)
	}
	return result
}

func TestLaterJournalsDoNotHideTheInstallsErrors(t *testing.T) {
	dir := createApp(t)
	writeJournaled(t, dir, changeset.KindInstall, "src/sdk.ts", sdkModule, "src/main.ts", "import './sdk';\n"+entry)
	assertTypeCheck(t, dir, "", projectcheck.Failed, "src/sdk.ts")
	for _, kind := range []changeset.Kind{changeset.KindEnv, changeset.KindLabs, changeset.KindInstall, ""} {
		writeJournaled(t, dir, kind, ".env.local", "KIND="+string(kind))
		assertTypeCheck(t, dir, "", projectcheck.Failed, "src/sdk.ts")
	}
}

func TestErrorsInImportersThatPredateEveryJournalAreUnattributed(t *testing.T) {
	dir := createApp(t)
	fixture.WriteFiles(t, dir, "src/sdk.ts", sdkModule)
	assertTypeCheck(t, dir, "", projectcheck.Unattributed, "src/sdk.ts")
	writeJournaled(t, dir, changeset.KindInstall, ".env.local", "A=1")
	if findings := assertTypeCheck(t, dir, "", projectcheck.Unattributed, "src/sdk.ts").ListFindings(); findings[0].Severity != finding.Note {
		t.Errorf("got %+v", findings)
	}
}

func TestRevisionIsTheBaselineForEveryFile(t *testing.T) {
	dir := createApp(t)
	fixture.WriteFiles(t, dir, "src/sdk.ts", sdkModule)
	fixture.CommitAll(t, dir)
	assertTypeCheck(t, dir, "HEAD", projectcheck.Passed)
	fixture.WriteFiles(t, dir, "src/main.ts", "added('synthetic-password'); // BAD\n"+entry, ".env", "PASSWORD=synthetic-password")
	fixture.AssertContains(t, fmt.Sprint(assertTypeCheck(t, dir, "HEAD", projectcheck.Failed, "src/main.ts").ListFindings()), "added('[redacted]')")
}
