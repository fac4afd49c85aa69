package buildoutput_test

import (
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/buildoutput"
)

func TestInspectReadsOnlyFilesForTheBrowser(t *testing.T) {
	for name, isRead := range map[string]bool{
		"assets/index.js": true, "index.html": true, "static/chunks/dev/a.mjs": true, "server/app/index.html": true,
		"assets/index.js.map": false, "server/chunks/a.js": false, "cache/a.js": false, "dev/static/a.js": false, "standalone/node_modules/a.js": false, ".env": false,
	} {
		dir := fixture.Project{}.With(".next/"+name, "fetch(`${a}/api/ingestion/events`);init('"+fixture.Key+"')").WriteTempDir(t)
		if contents, err := buildoutput.Inspect(t.Context(), dir+"/.next", nil); err != nil || contents.HasSDK != isRead || contents.HasKey != isRead {
			t.Errorf("%s: contents are %+v, error %v; expected %v", name, contents, err, isRead)
		}
	}
}

func TestInspectFindsAKnownKeyInAnyFormat(t *testing.T) {
	dir := fixture.Project{}.With("a.js", "init('custom-format')").WriteTempDir(t)
	for key, expected := range map[string]bool{"custom-format": true, "another-key": false, "": false, "init": false} {
		if contents, err := buildoutput.Inspect(t.Context(), dir, []string{key}); err != nil || contents.HasKey != expected {
			t.Errorf("key %q: HasKey is %v, error %v; expected %v", key, contents.HasKey, err, expected)
		}
	}
}
