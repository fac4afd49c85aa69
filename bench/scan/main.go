// Command scan prints what the guard would withhold from a model in the given directories, to measure its false positives.
// It skips dependencies, binary files and the files that are private by name. It prints locations, never values.
package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/scan"
)

func main() {
	fileCount, findingCount := 0, 0
	scanFile := func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.Type().IsRegular() || security.IsSensitivePath(file):
			return nil
		}
		data, err := os.ReadFile(file)
		if err != nil || len(data) > scan.MaxSize || strings.Contains(string(data), "\x00") {
			return err
		}
		findings, err := scan.CheckInput(filepath.ToSlash(file), string(data))
		fileCount, findingCount = fileCount+1, findingCount+len(findings)
		for _, f := range findings {
			fmt.Printf("%s:%d: %s: %s\n", file, f.Line, f.Rule, f.Message)
		}
		return err
	}
	for _, dir := range os.Args[1:] {
		if err := filepath.WalkDir(dir, scanFile); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%d findings in %d files\n", findingCount, fileCount)
}
