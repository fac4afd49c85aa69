package lab_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/lab"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/report"
	"github.com/example/hbwizard/internal/lab/verify"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/testutil/tracefixture"
)

func startRun(t *testing.T, dir string, options lab.Options) (*lab.Run, error) {
	t.Helper()
	opened, err := lab.Open(tracefixture.OpenRepo(t, dir), options)
	if err != nil {
		return nil, err
	}
	return opened.Start()
}

// executeRun runs a lab, requires a valid bundle, and returns the run with the text of all its files.
func executeRun(t *testing.T, dir string, options lab.Options) (result bundle.Run, storedText string) {
	t.Helper()
	run, err := startRun(t, dir, options)
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	if result, err = run.Execute(t.Context()); err != nil {
		t.Fatal(err)
	}
	if verification, _ := verify.CheckBundle(run.Bundle); !verification.Valid {
		t.Errorf("the bundle is invalid: %+v", verification.Violations)
	}
	for _, name := range []string{bundle.RunFile, bundle.EventsFile, bundle.ReviewFile, bundle.ReviewTextFile, bundle.ObserverFile} {
		storedText += fixture.Read(dir, run.GetPath(name))
	}
	return result, storedText
}

func TestInvalidLabIsRejectedBeforeAnyWrite(t *testing.T) {
	const appURL = "http://127.0.0.1:1"
	dir := fixture.Project{}.With("humanbehavior/labs/invalid.yaml", "version: 1\nwho: me",
		"humanbehavior/labs/unlimited.yaml", "version: 1\nscenarios: [find-pricing]\nmodel: {name: m, baseUrl: '"+appURL+"'}").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	for expected, options := range map[string]lab.Options{
		"invalid.yaml:2: unknown field":             {Name: "invalid"},
		"is not among the labs":                     {Name: "absent"},
		"is not a file":                             {Name: "absent.yaml"},
		"needs a limit; set model.maxTurns":         {Name: "unlimited", AppURL: appURL},
		"HB_WIZARD_BROWSER does not name a program": {AppURL: appURL},
		"there is no app to start":                  {Name: "recording"},
		"allowPublicTargets":                        {AppURL: "https://shop.invalid"},
		"must be an absolute HTTP URL":              {AppURL: "localhost:3000"},
		"not a DevTools URL":                        {AppURL: appURL, BrowserURL: "nine"},
		"--shard must be":                           {Shard: "3/2"},
		"--env-file":                                {EnvFile: "absent.env"},
	} {
		options.Env = config.Environment{BrowserPath: "no-such-browser"}
		if _, err := startRun(t, dir, options); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("expected an error with %q, got %v", expected, err)
		}
	}
}

func TestServerFailureIsRecordedAndRedacted(t *testing.T) {
	for script, expected := range map[string]string{"echo no database for $LAB_TOKEN; exit 3": "no database for [redacted]", "sleep 60": "served no page within"} {
		dir := fixture.Project{}.With("lab.env", "LAB_TOKEN=opensesame",
			"humanbehavior/labs/a.yaml", "version: 1\nexecution: {readySeconds: 1}\nsubject: {serve: [sh, -c, '"+script+"']}").WriteTempDir(t)
		// The browser must exist, and is never started.
		run, storedText := executeRun(t, dir, lab.Options{Name: "a", EnvFile: dir + "/lab.env", Env: config.Environment{BrowserPath: "git"}})
		fixture.AssertContains(t, report.NewDraft(run).FormatMarkdown(), "app-did-not-start", expected)
		fixture.AssertNotContains(t, storedText, "opensesame")
	}
}

func TestSmokeDryRunOmitsPrivateRepositoryNames(t *testing.T) {
	dir := t.TempDir()
	_, storedText := executeRun(t, dir, lab.Options{Name: "smoke"})
	fixture.AssertContains(t, storedText, "acme/storefront", "Private repository 2", `"synthetic": true`)
	fixture.AssertNotContains(t, storedText, "back-office", dir)
}

func TestSmokeLabReadsClonesAndRemovesThem(t *testing.T) {
	dir := t.TempDir()
	app := fixture.LoadApp("vite-vanilla").With("vite.config.js", "require('fs').writeFileSync('"+dir+"/ran', '');\nexport default {};")
	for name, files := range map[string]fixture.Project{"storefront": app, "moonshot": app, "skunkworks": fixture.Project{}.With("notes.txt", "no app")} {
		if err := files.Write(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		fixture.CommitAll(t, filepath.Join(dir, name))
	}
	fixture.WriteFiles(t, dir, "humanbehavior/labs/a.yaml", "version: 1\nsubject: {repos: [{url: storefront, public: true}, {url: moonshot}, {url: skunkworks}, {url: 'file://"+dir+"/vapourware.git'}]}")
	tempDir := t.TempDir()
	t.Setenv("TMPDIR", tempDir)
	defer fixture.ExpectUnchanged(t, tempDir)()
	_, storedText := executeRun(t, dir, lab.Options{Name: "a"})
	fixture.AssertContains(t, storedText, "2 of 4 lanes passed", "detect-failed", "clone-failed", "storefront", "files to change", "Private repository 2")
	fixture.AssertNotContains(t, storedText, "moonshot", "skunkworks", "vapourware")
	if _, err := os.Stat(dir + "/ran"); err == nil {
		t.Error("a repository's code ran")
	}
}
