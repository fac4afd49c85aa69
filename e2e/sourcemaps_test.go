//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestSourceMapsOfARealViteBuild(t *testing.T) {
	dir := createWithModules(t, fixture.LoadApp("vite-vanilla").With(
		"vite.config.js", "export default { build: { sourcemap: true, modulePreload: false, rollupOptions: { output: { entryFileNames: 'main.js', chunkFileNames: 'lazy.js' } } } };\n",
		"src/main.js", "import('./lazy.js').then(({ double }) => console.log('answer', double(21)));\n",
		"src/lazy.js", "export const double = (n) => n * 2;\n",
		"run.js", "await import('./dist/main.js');\nprocess.on('exit', () => {\n"+
			"  for (const [stack, id] of Object.entries(globalThis._debugIds)) console.log(stack.match(/dist\\/(\\w+\\.js)/)[1], id);\n});\n"))
	runProgram(t, dir, filepath.Join(modules, ".bin", "vite"), "build")
	dist := filepath.Join(dir, "dist")
	built := map[string]string{}
	for _, name := range []string{"main.js", "main.js.map", "lazy.js", "lazy.js.map"} {
		built[name] = fixture.Read(dist, name)
	}

	type upload struct{ FileName, DebugID, Content string }
	var lock sync.Mutex
	received := map[string]upload{}
	ingestion := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body upload
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			t.Error(err)
		}
		lock.Lock()
		defer lock.Unlock()
		received[body.FileName] = body
	}))
	defer ingestion.Close()
	uploader := newIsolatedWizard(t, "HB_API_KEY="+fixture.Key)
	requireSuccess(t, uploader, dir, "upload-sourcemaps", "dist", "--url", ingestion.URL)

	mappings := func(text string) string {
		var sourceMap struct{ Mappings string }
		if err := json.Unmarshal([]byte(text), &sourceMap); err != nil || sourceMap.Mappings == "" {
			t.Fatalf("no mappings (%v) in %s", err, text)
		}
		return sourceMap.Mappings
	}
	output := runProgram(t, dir, "node", "run.js")
	for _, bundle := range []string{"main.js", "lazy.js"} {
		sent := received[bundle+".map"]
		assertContains(t, output, "answer 42", bundle+" "+sent.DebugID+"\n")
		if sent.Content != fixture.Read(dist, bundle+".map") || mappings(sent.Content) != mappings(built[bundle+".map"]) {
			t.Errorf("the map of %s became %s", bundle, sent.Content)
		}
		code, link, found := strings.Cut(built[bundle], "//# sourceMappingURL=")
		if now := fixture.Read(dist, bundle); !found || !strings.HasPrefix(now, code) || !strings.HasSuffix(now, "\n//# sourceMappingURL="+link) {
			t.Errorf("code moved in %s:\n%s", bundle, now)
		}
	}

	defer fixture.ExpectUnchanged(t, dist)()
	requireSuccess(t, uploader, dir, "upload-sourcemaps", "dist", "--url", ingestion.URL)
}
