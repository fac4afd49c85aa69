package bundle_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/security/redact"
)

func createWriter(t *testing.T, dir string, run bundle.Run) *bundle.Writer {
	t.Helper()
	writer, err := bundle.Create(dir, run, redact.NewForStorage())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(writer.Close)
	return writer
}

func TestCreateRejectsSymlinkedDirectory(t *testing.T) {
	dir, target := t.TempDir(), t.TempDir()
	if err := os.Symlink(target, filepath.Join(dir, ".humanbehavior")); err != nil {
		t.Fatal(err)
	}
	defer fixture.ExpectUnchanged(t, target)()
	if _, err := bundle.Create(dir, bundle.Run{}, redact.NewForStorage()); err == nil || !strings.Contains(err.Error(), ".humanbehavior is a symlink") {
		t.Errorf("expected a symlink error, got %v", err)
	}
}

func TestOpenRejectsUnknownIDs(t *testing.T) {
	for id, expected := range map[string]string{"latest": "has no runs", "../..": "not a run ID", "20270101-000000-0": "there is no run"} {
		if _, err := bundle.Open(t.TempDir(), id); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: expected an error with %q, got %v", id, expected, err)
		}
	}
}

func TestWriterRedactsBeforeItTruncates(t *testing.T) {
	writer := createWriter(t, t.TempDir(), bundle.Run{Lanes: []bundle.Lane{{ID: "a"}}})
	writer.UpdateLane(bundle.Lane{ID: "a", Message: strings.Repeat(" ", 3988) + fixture.Key + strings.Repeat(" x", 100)})
	run, err := writer.ReadRun()
	if message := run.Lanes[0].Message; err != nil || strings.Contains(message, "hb_test") || !strings.HasSuffix(message, "…") {
		t.Errorf("got %q, %v", strings.TrimSpace(message), err)
	}
}

func TestScreenshotPolicyLimitsStoredWidth(t *testing.T) {
	var screenshot bytes.Buffer
	if err := png.Encode(&screenshot, image.NewGray(image.Rect(0, 0, 640, 320))); err != nil {
		t.Fatal(err)
	}
	for policy, expectedWidth := range map[string]int{"raw": 640, "blurred": bundle.BlurredSize, "none": 0} {
		writer := createWriter(t, t.TempDir(), bundle.Run{Screenshots: policy})
		stored, _ := writer.ReadFile(writer.SaveScreenshot("a", 1, screenshot.Bytes()))
		if size, _ := png.DecodeConfig(bytes.NewReader(stored)); size.Width != expectedWidth {
			t.Errorf("%s: width %d, expected %d", policy, size.Width, expectedWidth)
		}
	}
}

func TestComputeVerdict(t *testing.T) {
	for expected, statuses := range map[bundle.Verdict][2]bundle.Status{
		bundle.Unfinished: {bundle.Failed, bundle.Queued}, bundle.Fail: {bundle.Failed, bundle.Errored}, bundle.Pass: {bundle.Passed, bundle.Passed},
		bundle.Incomplete: {bundle.Passed, bundle.Interrupted}, bundle.DryRun: {bundle.Simulated, bundle.Simulated},
	} {
		run := bundle.Run{Lanes: []bundle.Lane{{Status: statuses[0]}, {Status: statuses[1]}}}
		if actual := run.ComputeVerdict(); actual != expected {
			t.Errorf("%v: verdict %s, expected %s", statuses, actual, expected)
		}
	}
}
