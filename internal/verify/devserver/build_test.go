package devserver

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/testutil/tracefixture"
)

func TestServeCommandFollowsWhatTheBuildWrote(t *testing.T) {
	for _, c := range []struct{ app, staleFile, writtenFile, expected string }{
		{"next-app", "out/index.html", ".next/server/app/index.html", "npm exec --no -- next start --hostname 127.0.0.1"},
		{"next-app", ".next/BUILD_ID", "out/index.html", "static out"},
		{"nuxt4", "", ".output/server/index.mjs", "node .output/server/index.mjs"},
		{"vite-vanilla", "", "dist/index.html", "npm exec --no -- vite preview"},
		{"vite-vanilla", "dist/index.html", "www/site/index.html", "static www/site"},
		{"angular", "", "dist/shop/browser/index.html", "static dist/shop/browser"},
	} {
		repo, app := tracefixture.SelectApp(t, fixture.LoadApp(c.app).With(cmp.Or(c.staleFile, "unrelated"), "stale").WriteTempDir(t))
		fixture.WriteFiles(t, app.Dir, c.writtenFile, "built")
		startTime := time.Now().Add(time.Hour)
		if err := os.Chtimes(app.Dir+"/"+c.writtenFile, startTime, startTime); err != nil {
			t.Fatal(err)
		}
		command, found := selectServeCommand(repo, app, listFilesWrittenSince(app.Dir, startTime))
		actual := command.String()
		if command.staticDir != "" {
			actual = "static " + strings.TrimPrefix(command.staticDir, app.Dir+"/")
		}
		if !found || actual != c.expected {
			t.Errorf("%s with %s: got %q, expected %q", c.app, c.writtenFile, actual, c.expected)
		}
	}
}

func TestFindRunningServerRequiresALiveProcessOfThisApp(t *testing.T) {
	running := httptest.NewServer(http.HandlerFunc(servePage))
	defer running.Close()
	repo, app := tracefixture.SelectApp(t, fixture.LoadApp("vite-vanilla").WriteTempDir(t))
	command, _ := GetDevCommand(repo, app)
	const unusedPID = 1 << 30
	for _, c := range []struct {
		pid                     int
		command, root, expected string
	}{{os.Getpid(), "dev", app.Dir, running.URL}, {unusedPID, "dev", app.Dir, ""}, {os.Getpid(), "preview", app.Dir, ""}, {os.Getpid(), "dev", t.TempDir(), ""}} {
		fixture.WriteFiles(t, app.Dir, "node_modules/.vite/lock/1.json", fmt.Sprintf(`{"pid": %d, "command": %q, "root": %q, "urls": {"local": [%q]}}`, c.pid, c.command, c.root, running.URL))
		if actual := findRunningServer(t.Context(), command); actual != c.expected {
			t.Errorf("%+v: got %q", c, actual)
		}
	}
}

func TestResolveStaticFileActsLikeAStaticHost(t *testing.T) {
	files := fstest.MapFS{"index.html": {}, "about.html": {}, "docs/index.html": {}, "assets/app.js": {}, ".env": {}}
	for urlPath, expected := range map[string]string{
		"/": "index.html", "/about": "about.html", "/docs/": "docs/index.html", "/orders/1": "index.html",
		"/base/assets/app.js": "assets/app.js", "/missing.js": "", "/.env": "", "/docs/../.env": "",
	} {
		if actual := resolveStaticFile(files, urlPath, !strings.HasSuffix(urlPath, ".js")); actual != expected {
			t.Errorf("%s: got %q, expected %q", urlPath, actual, expected)
		}
	}
}
