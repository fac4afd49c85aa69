package cli_test

import (
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestUploadSourceMapsFlagsAndOutput(t *testing.T) {
	mock := fixture.NewDashboard(t, nil) // accepts any request
	t.Setenv("HB_INGESTION_URL", mock.URL)
	t.Setenv("HB_API_KEY", "")
	t.Setenv("HB_DIST", "web")
	dir := fixture.Project{}.With("dist/a.js", "run()", "dist/a.js.map", `{"mappings": ""}`, "other/b.js.map", "{").WriteTempDir(t)
	runCommand(t, dir, "upload-sourcemaps").expectStatus(2, "HB_API_KEY")
	t.Setenv("HB_API_KEY", fixture.Key)
	runCommand(t, dir, "upload-sourcemaps", "--no-inject").expectStatus(2, "--release")
	runCommand(t, dir, "upload-sourcemaps", "--url", "http://ingest.invalid").expectStatus(2, "plain HTTP")
	runInteractively(t, "", dir, "upload-sourcemaps", "dist", "--release", "1.0").expectStatus(0, "Uploaded 1 of 1", "█ 1/1")
	assertContains(t, mock.JoinRequests(), `"release":"1.0","dist":"web"`)
	assertNotContains(t, runCommand(t, dir, "upload-sourcemaps", "--json").expectStatus(1, `"uploaded": 1`, "not valid JSON").stderr, "█")
}
