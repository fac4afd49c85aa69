package fspath_test

import (
	"os"
	"testing"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestContainsComparesWholeElements(t *testing.T) {
	for name, expected := range map[string]bool{"/app": true, "/app/src": true, "/application": false, "/": false} {
		if fspath.Contains("/app", name) != expected || fspath.Contains("/app/", name) != expected {
			t.Errorf("Contains(/app, %s) is not %v", name, expected)
		}
	}
}

func TestResolveWithinRootFollowsSymlinks(t *testing.T) {
	root := fixture.Project{}.With("src/a.js", "a").WriteTempDir(t)
	for name, target := range map[string]string{"alias": "src", "dangling": "src/new.js", "outside": t.TempDir(), "escape": "../new.js", "loop": "loop/x"} {
		fixture.RequireNoError(t, os.Symlink(target, root+"/"+name))
	}
	for name, expected := range map[string]string{"alias/b/c.js": "src/b/c.js", "dangling": "src/new.js"} {
		if resolved, err := fspath.ResolveWithinRoot(root, root+"/"+name); err != nil || fspath.Rel(root, resolved) != expected {
			t.Errorf("%s resolves to %s (%v), expected %s", name, resolved, err, expected)
		}
	}
	for _, name := range []string{"outside/a.js", "escape", "loop"} {
		if resolved, err := fspath.ResolveWithinRoot(root, root+"/"+name); err == nil {
			t.Errorf("%s resolves to %s, expected an error", name, resolved)
		}
	}
}
