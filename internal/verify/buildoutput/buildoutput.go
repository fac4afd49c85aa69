// Package buildoutput searches the files of a finished build for the SDK and a project key.
package buildoutput

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Contents is what a build gives to the browser.
type Contents struct {
	FileCount         int // of the scripts and pages that were read
	HasSDK, HasKey    bool
	HasPlaceholderKey bool
}

// Inspect reads the scripts and pages below dir. A key is one of knownKeys, or a string in the format of a project key.
func Inspect(ctx context.Context, dir string, knownKeys []string) (contents Contents, err error) {
	files := os.DirFS(dir)
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case entry.IsDir() && isUndeployedDir(path.Join(dir, name)) && name != ".":
			return fs.SkipDir
		case !entry.Type().IsRegular() || !isSentToBrowser(name):
			return nil
		}
		data, err := fs.ReadFile(files, name)
		contents.addFile(name, string(data), knownKeys)
		return err
	})
	return contents, err
}

// isUndeployedDir includes the cache and the dev server's output of Next.js, which are beside its build and have the local key.
func isUndeployedDir(dir string) bool {
	return slices.ContainsFunc([]string{"/node_modules", "/.git", "/.next/cache", "/.next/dev"}, func(suffix string) bool { return strings.HasSuffix(dir, suffix) })
}

// isSentToBrowser excludes source maps, and the scripts of a server bundle but not its prerendered pages.
func isSentToBrowser(name string) bool {
	switch path.Ext(name) {
	case ".html", ".htm", ".rsc":
		return true
	case ".js", ".mjs", ".cjs", ".json":
		return !slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool {
			return slices.Contains([]string{"server", "_worker.js", "functions"}, dir)
		}) && !strings.Contains(name, "required-server-files")
	}
	return false
}

func (c *Contents) addFile(name, text string, knownKeys []string) {
	c.FileCount++
	// Minifiers keep this string, and the generated module does not contain it.
	isBundled := strings.Contains(text, manifests.GetEnv().IngestionPath+"events") && path.Ext(name) != ".json"
	isOnCDN := strings.Contains(text, "/npm/"+manifests.GetSDKs()["browser"].Name()) || strings.Contains(text, "unpkg.com/"+manifests.GetSDKs()["browser"].Name())
	c.HasSDK = c.HasSDK || isBundled || isOnCDN
	c.HasPlaceholderKey = c.HasPlaceholderKey || strings.Contains(text, manifests.GetEnv().LocalKeyPrefix)
	c.HasKey = c.HasKey || redact.HasKey(text) ||
		slices.ContainsFunc(knownKeys, func(key string) bool { return len(key) >= redact.MinSecretLength && strings.Contains(text, key) })
}
