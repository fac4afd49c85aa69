package sourcemaps_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/sourcemaps"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

type mapUpload struct{ Release, Dist, FileName, CommitSha, DebugID, Content string }

// startMockServer mocks ingestion, and records every attempt by file name. Attempts count from 1.
func startMockServer(t *testing.T, reply func(w http.ResponseWriter, name string, attempt int)) (sourcemaps.Options, map[string][]mapUpload) {
	t.Helper()
	var receivedMu sync.Mutex
	received := map[string][]mapUpload{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var upload mapUpload
		if err := json.NewDecoder(r.Body).Decode(&upload); err != nil {
			return // the client cancelled it
		}
		if r.Method != http.MethodPost || r.URL.Path != "/api/ingestion/sourcemaps" || r.Header.Get("Authorization") != "Bearer "+fixture.Key {
			t.Errorf("unexpected request %s %s", r.Method, r.URL)
		}
		receivedMu.Lock()
		defer receivedMu.Unlock()
		received[upload.FileName] = append(received[upload.FileName], upload)
		if reply != nil {
			reply(w, upload.FileName, len(received[upload.FileName]))
		}
	}))
	t.Cleanup(server.Close)
	return sourcemaps.Options{URL: server.URL, Key: fixture.Key}, received
}

func newSourceMap(name string) string {
	return `{"version":3,"sources":["` + name + `"],"mappings":"AAAA"}`
}

func newBuild(names ...string) (build fixture.Project) {
	for _, name := range names {
		build = build.With(name, "run()\n", name+".map", newSourceMap(name))
	}
	return build
}

func TestSourceMapsGetDebugIDsAndAreUploaded(t *testing.T) {
	options, received := startMockServer(t, nil)
	dir := newBuild("dist/a.js", "dist/.server/b.mjs", "dist/c.css", "dist/node_modules/d.js", "e.js").
		With("dist/f.js", "run()\n//# sourceMappingURL=9z.js.map", "dist/9z.js.map", "\ufeff"+newSourceMap("f"), "dist/a.js.gz", "x").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	options.Release, options.Dist = "1.0", "web"
	fixture.AssertContains(t, uploadMaps(t, dir+"/dist", options), "4 of 4", "a.js.gz does not get")

	for bundle, name := range map[string]string{"a.js": "a.js.map", ".server/b.mjs": "b.mjs.map", "f.js": "9z.js.map"} {
		fixture.AssertContains(t, fixture.Read(dir, "dist/"+bundle), "_debugIds", `"`+received[name][0].DebugID+`"`)
	}
	got, head := received["a.js.map"][0], strings.TrimSpace(fixture.RunGit(t, dir, "rev-parse", "HEAD"))
	if diff := cmp.Diff(mapUpload{"1.0", "web", "a.js.map", head, got.DebugID, fixture.Read(dir, "dist/a.js.map")}, got); diff != "" {
		t.Error(diff)
	}
	fixture.AssertContains(t, got.Content, `"debug_id":"`+got.DebugID)
	for _, untouched := range []string{"dist/c.css", "dist/node_modules/d.js", "e.js"} {
		if code := fixture.Read(dir, untouched); code != "run()\n" {
			t.Errorf("%s became %q", untouched, code)
		}
	}
	defer fixture.ExpectUnchanged(t, dir)()
	fixture.AssertContains(t, uploadMaps(t, dir+"/dist", options), "4 of 4")
}

func TestSourceMapsAreRetriedAndFailOneByOne(t *testing.T) {
	options, received := startMockServer(t, func(w http.ResponseWriter, name string, attempt int) {
		w.Header().Set("Retry-After", "0")
		switch {
		case name == "down.js.map" || name == "flaky.js.map" && attempt == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case name == "big.js.map":
			http.Error(w, `{"error": {"message": "too big"}}`, http.StatusRequestEntityTooLarge)
		}
	})
	dir := newBuild("flaky.js", "down.js", "big.js").With("cut.js.map", `{"mappings":`, "other.map", "[]").WriteTempDir(t)
	outside := newBuild("far.js").WriteTempDir(t)
	if err := os.Symlink(filepath.Join(outside, "far.js.map"), filepath.Join(dir, "far.js.map")); err != nil {
		t.Fatal(err)
	}
	defer fixture.ExpectUnchanged(t, outside)()
	fixture.AssertContains(t, uploadMaps(t, dir, options), "1 of 6", "down.js.map: the server answered 503", "too big",
		"cut.js.map: it is not valid JSON", "other.map: it has no mappings", "far.js.map: it is a symlink")
	if flaky := received["flaky.js.map"]; len(flaky) != 2 || flaky[0] != flaky[1] || len(received["down.js.map"]) != 4 || len(received["big.js.map"]) != 1 {
		t.Errorf("the attempts were %v", received)
	}
}

func TestSourceMapsStopWhenNoneCanSucceed(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	var names []string
	for i := range 30 {
		names = append(names, fmt.Sprint(i, ".js"))
	}
	for status, expected := range map[int]string{401: "check the project key", 307: "redirect", 200: "a web page"} {
		options, _ := startMockServer(t, func(w http.ResponseWriter, _ string, _ int) {
			w.Header().Set("Location", elsewhere.URL)
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, `{"error": "no such key `+fixture.Key+`"}`)
		})
		summary := uploadMaps(t, newBuild(names...).WriteTempDir(t), options)
		fixture.AssertContains(t, summary, expected, "not sent", "\n0 of 30")
		fixture.AssertNotContains(t, summary, fixture.Key)
	}
}

// uploadMaps returns a line for each map, then the count of uploads.
func uploadMaps(t *testing.T, dir string, options sourcemaps.Options) (summary string) {
	t.Helper()
	results, err := sourcemaps.Upload(t.Context(), dir, options)
	fixture.RequireNoError(t, err)
	uploadedCount := 0
	for _, result := range results {
		if summary += result.File + ": " + result.Error + result.Note + "\n"; result.Error == "" {
			uploadedCount++
		}
	}
	return fmt.Sprintf("%s%d of %d", summary, uploadedCount, len(results))
}

func TestNoInjectAndInvalidInputChangeNothing(t *testing.T) {
	options, received := startMockServer(t, nil)
	dir := newBuild("a.js").With("src/main.js", "x").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	for name, expected := range map[string]string{"dist": "not a directory", "src": "no .map file"} {
		_, err := sourcemaps.Upload(t.Context(), dir+"/"+name, options)
		fixture.AssertErrorContains(t, err, expected)
	}
	options.NoInject, options.Release, options.Commit = true, "1", "abc"
	uploadMaps(t, dir, options)
	if diff := cmp.Diff([]mapUpload{{Release: "1", FileName: "a.js.map", CommitSha: "abc", Content: newSourceMap("a.js")}}, received["a.js.map"]); diff != "" {
		t.Error(diff)
	}
}
