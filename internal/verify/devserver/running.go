package devserver

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"os"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/pkg/security"
)

// lockRecord has the fields of the lock files of Vite, Next.js, Nuxt and Astro.
type lockRecord struct {
	PID     int    `json:"pid"`
	Command string `json:"command"`
	Root    string `json:"root"`
	URL     string `json:"url"`
	AppURL  string `json:"appUrl"`
	URLs    struct {
		Local []string `json:"local"`
	} `json:"urls"`
}

// findRunningServer returns the URL of the app's own running dev server, or "". These frameworks refuse to start a second one.
func findRunningServer(ctx context.Context, command Command) string {
	for _, glob := range command.lockFiles {
		files, _ := doublestar.FilepathGlob(glob) // the glob is valid
		for _, file := range files {
			var record lockRecord
			text, _ := os.ReadFile(file)
			// A lock file remains after a crash, when another app may get its port. Apps may also share a cache directory.
			if json.Unmarshal(text, &record) != nil || !process.IsRunning(record.PID) || cmp.Or(record.Command, "dev") != "dev" ||
				record.Root != "" && !fspath.Contains(command.Dir, record.Root) {
				continue
			}
			serverURL := cmp.Or(append(record.URLs.Local, record.URL, record.AppURL)...)
			if parsed, err := url.Parse(serverURL); err == nil && security.IsLoopback(parsed) && isServingPage(ctx, nil, serverURL) {
				return serverURL
			}
		}
	}
	return ""
}
