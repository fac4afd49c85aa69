package project_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/platform/fspath"
)

func TestFindNearbyFilesThatApplyToTheApp(t *testing.T) {
	expected := []string{".docker/a.conf", "apps/api/proxy.conf", "apps/web/a/b/c/a.conf", "infra/a/b/c/a.conf", "tools/a/a.conf"}
	files := []string{"apps/web/package.json", "{}", "apps/api/package.json", "{}"}
	for _, name := range append([]string{"apps/api/a.conf", "infra/api.conf", "tools/a/b/a.conf", "examples/a.conf", "apps/web/node_modules/a.conf"}, expected...) {
		files = append(files, name, "text")
	}
	repo := openFiles(t, append(files, "apps/api/proxy.conf", "root apps/web/dist;")...)
	var actual []string
	for _, file := range repo.FindNearbyFiles(repo.Dir+"/apps/web", "test", func(_, name string) bool { return name != "package.json" }) {
		if repo.IsFileForApp(repo.Dir+"/apps/web", file) {
			actual = append(actual, fspath.Rel(repo.Dir, file))
		}
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}
