// Package demo embeds the sample app of `wizard demo`.
package demo

import (
	"embed"
	"io/fs"
	"os"
)

//go:embed all:app
var files embed.FS

// Create writes the sample into a new temporary directory and returns it.
func Create() (string, error) {
	dir, err := os.MkdirTemp("", "wizard-demo-")
	if err != nil {
		return "", err
	}
	app, err := fs.Sub(files, "app")
	if err != nil {
		return "", err
	}
	return dir, os.CopyFS(dir, app)
}
