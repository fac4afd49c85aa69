package verify_test

import (
	"encoding/json"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/verify"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

// sample is a copy of a version-1 bundle: a real run with blurred screenshots, in which the first lane passed.
type sample struct {
	*testing.T
	project, dir string
}

func newSample(t *testing.T) sample {
	t.Helper()
	project := t.TempDir()
	runs := filepath.Join(project, bundle.RunsDir)
	if err := os.CopyFS(runs, os.DirFS(filepath.Join(fixture.GetRoot(), "testdata/labs/bundle-v1"))); err != nil {
		t.Fatal(err)
	}
	dirs, _ := filepath.Glob(runs + "/*")
	return sample{t, project, dirs[0]}
}

func (s sample) requireNoError(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s sample) checkBundle() verify.Result {
	b, err := bundle.Open(s.project, "latest")
	s.requireNoError(err)
	defer b.Close()
	result, _ := verify.CheckBundle(b)
	return result
}

func (s sample) getPath(name string) string  { return filepath.Join(s.dir, name) }
func (s sample) readFile(name string) string { return fixture.Read(s.dir, name) }
func (s sample) writeFile(name, text string) { fixture.WriteFiles(s.T, s.dir, name, text) }

func (s sample) replaceText(name, old, replacement string) {
	if !strings.Contains(s.readFile(name), old) {
		s.Fatalf("%s lacks %q", name, old)
	}
	s.writeFile(name, strings.Replace(s.readFile(name), old, replacement, 1))
}

// updateChecksums recomputes the checksums, so that a test reaches the other checks.
func (s sample) updateChecksums() {
	checksums := bundle.Checksums{Version: 1, Files: map[string]string{}}
	s.requireNoError(fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if entry.Type().IsRegular() && name != bundle.ChecksumsFile {
			checksums.Files[name] = bundle.ComputeDigest([]byte(s.readFile(name)))
		}
		return err
	}))
	data, _ := json.Marshal(checksums)
	s.writeFile(bundle.ChecksumsFile, string(data))
}

// editRun changes the run, its first lane or that lane's first step.
func editRun(change func(*bundle.Run, *bundle.Lane, *bundle.Step)) func(sample) {
	return func(s sample) {
		var run bundle.Run
		s.requireNoError(json.Unmarshal([]byte(s.readFile(bundle.RunFile)), &run))
		change(&run, &run.Lanes[0], &run.Lanes[0].Steps[0])
		data, _ := json.Marshal(run)
		s.writeFile(bundle.RunFile, string(data))
	}
}

func TestVersion1BundleWithFailedLaneIsValid(t *testing.T) {
	s := newSample(t)
	s.updateChecksums()
	for _, result := range []verify.Result{newSample(t).checkBundle(), s.checkBundle()} {
		if !result.Valid || result.Passed || !result.Shareable || result.Verdict != bundle.Fail {
			t.Errorf("got %+v", result)
		}
	}
}

func TestRawScreenshotsAreValidButNotShareable(t *testing.T) {
	s := newSample(t)
	s.replaceText(bundle.RunFile, `"blurred"`, `"raw"`)
	if s.updateChecksums(); !s.checkBundle().Valid || s.checkBundle().Shareable {
		t.Errorf("got %+v", s.checkBundle())
	}
}

func TestModifiedBundleIsInvalid(t *testing.T) {
	type (
		R = *bundle.Run
		L = *bundle.Lane
		S = *bundle.Step
	)
	const screenshot = "screenshots/join-newcomer-desktop-001.png"
	var unblurred strings.Builder
	if err := png.Encode(&unblurred, image.NewGray(image.Rect(0, 0, 200, 200))); err != nil {
		t.Fatal(err)
	}
	removeFile := func(name string) func(sample) { return func(s sample) { s.requireNoError(os.Remove(s.getPath(name))) } }
	writeFile := func(name, text string) func(sample) { return func(s sample) { s.writeFile(name, text) } }
	replaceText := func(name, old, text string) func(sample) { return func(s sample) { s.replaceText(name, old, text) } }
	setScreenshot := func(name string) func(sample) { return editRun(func(_ R, _ L, s S) { s.Screenshot = name }) }
	// Each key is a violation's code, then part of its file or message, then a name for the case.
	for key, tamper := range map[string]func(sample){
		"missing-file|run.json|":            removeFile(bundle.RunFile),
		"missing-file|review.json|":         removeFile(bundle.ReviewFile),
		"missing-file|review.md|":           removeFile(bundle.ReviewTextFile),
		"missing-file|events|":              removeFile(bundle.EventsFile),
		"missing-file|index.html|":          removeFile(bundle.ObserverFile),
		"missing-file|checksums|unsealed":   removeFile(bundle.ChecksumsFile),
		"checksum|SHA-256 differs|unsealed": replaceText(bundle.RunFile, "Give a name", "Give a game"),
		"checksum|file is missing|unsealed": removeFile(screenshot),
		"schema|run.json|truncated":         writeFile(bundle.RunFile, `{"version": 1`),
		"schema|version 2|":                 replaceText(bundle.RunFile, `"version": 1`, `"version": 2`),
		"schema|unknown field|":             replaceText(bundle.RunFile, `"version": 1`, `"version": 1, "delete": "/"`),
		"schema|directory name|":            editRun(func(r R, _ L, _ S) { r.ID = "another" }),
		"schema|lanes is missing|":          editRun(func(r R, _ L, _ S) { r.Lanes = nil }),
		"schema|kind|":                      editRun(func(r R, _ L, _ S) { r.Kind = "other" }),
		"schema|unknown status|":            editRun(func(_ R, _ L, s S) { s.Status = "great" }),
		"schema|duplicate id|":              editRun(func(r R, l L, _ S) { r.Lanes[1].ID = l.ID }),
		"schema|events|":                    replaceText(bundle.EventsFile, "\n", "\nnot JSON\n"),
		"unfinished|in progress|":           editRun(func(_ R, l L, _ S) { l.Status = bundle.Running }),
		"unsafe-file|link|symbolic": func(s sample) {
			s.requireNoError(os.Rename(s.getPath(screenshot), s.project+"/out.png"))
			s.requireNoError(os.Symlink(s.project+"/out.png", s.getPath(screenshot)))
		},
		"unsafe-file|link|hard":                    func(s sample) { s.requireNoError(os.Link(s.getPath(screenshot), s.project+"/out.png")) },
		"unexpected-file|.git|":                    writeFile(".git/HEAD", "x"),
		"unexpected-file|Default|profile":          writeFile("Default/Cookies", "x"),
		"unexpected-file|notes.txt|":               writeFile("notes.txt", "x"),
		"evidence|missing|":                        removeFile(screenshot),
		"evidence|empty|":                          func(s sample) { s.requireNoError(os.Truncate(s.getPath(screenshot), 0)) },
		"evidence|not a PNG|":                      func(s sample) { s.requireNoError(os.Truncate(s.getPath(screenshot), 60)) },
		"evidence|two steps|":                      editRun(func(_ R, l L, s S) { l.Steps[1].Screenshot = s.Screenshot }),
		"evidence|directory|outside":               setScreenshot("screenshots/../../a.png"),
		"evidence|directory|absolute":              setScreenshot("/" + screenshot),
		"evidence|directory|URL":                   setScreenshot("http://127.0.0.1/a.png"),
		"redaction|project key|":                   editRun(func(_ R, _ L, s S) { s.Label = fixture.Key }),
		"redaction|project key|escaped":            replaceText(bundle.RunFile, "Give a name", `\u0068b_test_0123`),
		"redaction|project key|in a name":          writeFile("screenshots/"+fixture.Key+".png", "x"),
		"redaction|local path|":                    replaceText(bundle.ReviewTextFile, "\n", "\n/home/kim/shop\n"),
		"redaction|bearer|in the observer":         replaceText(bundle.ObserverFile, "<body>", "<body>Bearer "+strings.Repeat("x", 20)),
		"redaction|embeds an image|":               replaceText(bundle.ObserverFile, ";base64,", ";base64,AAAA"),
		"redaction|is not raw|":                    editRun(func(r R, _ L, _ S) { r.Screenshots = "" }),
		"redaction|none|":                          editRun(func(r R, _ L, _ S) { r.Screenshots = "none" }),
		"redaction|blurred|a unblurred screenshot": writeFile(screenshot, unblurred.String()),
		"contradiction|its verdict|":               editRun(func(r R, _ L, _ S) { r.Verdict = bundle.Pass }),
		"contradiction|although a step|":           editRun(func(r R, _ L, _ S) { r.Lanes[1].Status, r.Verdict = bundle.Passed, bundle.Pass }),
		"contradiction|no step|":                   editRun(func(_ R, l L, _ S) { l.Steps = nil }),
		"contradiction|was not met|":               editRun(func(_ R, _ L, s S) { s.Checks[0].OK = false }),
		"contradiction|SDK event|":                 editRun(func(_ R, l L, _ S) { l.Steps[4].SDKEvents = nil }),
		"contradiction|private value|":             editRun(func(_ R, l L, _ S) { l.Privacy.Leaks = []string{"x"} }),
		"contradiction|never ran|":                 editRun(func(_ R, _ L, s S) { s.Status = bundle.Skipped }),
		"contradiction|dry run|":                   editRun(func(r R, _ L, _ S) { r.Synthetic = true }),
		"contradiction|success rule|":              editRun(func(r R, l L, _ S) { r.Kind, l.Usage.Turns = "model", 3 }),
		"contradiction|its clone|":                 editRun(func(r R, _ L, _ S) { r.Kind = "smoke" }),
		"contradiction|cost|undated":               editRun(func(r R, _ L, _ S) { r.Cost = &bundle.Cost{} }),
		"contradiction|cost|wrong":                 editRun(func(r R, _ L, _ S) { r.Cost = &bundle.Cost{USD: 1}; r.Cost.Price.AsOf = "2027-01-01" }),
		"contradiction|review.json|":               replaceText(bundle.ReviewFile, `"fail"`, `"pass"`),
		"contradiction|review.md|":                 replaceText(bundle.ReviewTextFile, ": fail", ": pass"),
		"contradiction|events|":                    replaceText(bundle.EventsFile, `"status":"fail"`, `"status":"pass"`),
	} {
		t.Run(key, func(t *testing.T) {
			s, expected := newSample(t), strings.Split(key, "|")
			if tamper(s); expected[2] != "unsealed" {
				s.updateChecksums()
			}
			result := s.checkBundle()
			isReported := slices.ContainsFunc(result.Violations, func(f verify.Violation) bool {
				return f.Code == expected[0] && strings.Contains(f.File+" "+f.Message, expected[1])
			})
			if !isReported || result.Valid || result.Passed || result.Shareable || strings.Contains(result.FormatText(), fixture.Key) {
				t.Errorf("got %+v", result)
			}
		})
	}
}
