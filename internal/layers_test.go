// Package internal contains the test of the import rule; docs/architecture.md describes the layers.
package internal

import (
	"go/types"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const modulePath = "github.com/example/hbwizard/"

// layers lists the package groups, lowest first. A package may import its own group and lower layers.
var layers = [][]string{
	{"manifests", "skills", "pkg/acceptance/finding", "internal/mcpspec", "internal/diagnostic", "internal/textsearch"},
	{"pkg/security"},
	{"internal/config"},
	{"internal/platform", "internal/syntax"},
	{"internal/repo", "internal/client"},
	{"internal/analysis", "internal/mcphost", "internal/sourcemaps"},
	{"internal/verify", "internal/guard"},
	{"internal/agent", "pkg/acceptance"},
	{"internal/install"},
	{"internal/flow", "internal/lab"},
	{"pkg/tools"},
	{"internal/cli"},
	{"cmd"},
	{"internal/testutil"},
	{"bench", "scripts"},
}

// libraryImporters lists the only packages that may import each unstable library.
var libraryImporters = map[string][]string{
	"github.com/ije/esbuild-internal":   {"internal/syntax/source"},
	"github.com/chromedp":               {"internal/verify/browser"},
	"github.com/sashabaranov/go-openai": {"internal/client/chat"},
	"github.com/spf13/cobra":            {"internal/cli"},
	"charm.land":                        {"internal/cli"},
	"github.com/mark3labs/mcp-go":       {"pkg/tools", "internal/agent/openai"},
}

// pureGroups do no I/O of their own, so they may not import these packages.
var pureGroups, ioPackages = []string{"internal/syntax", "internal/analysis"}, []string{"os", "os/exec", "net/http", modulePath + "internal/platform/process"}

func isWithin(group, path string) bool { return strings.HasPrefix(path+"/", group+"/") }

// findGroup returns the first, and so the most specific, group that contains a package.
func findGroup(path string) (group string, layer int) {
	for layer, groups := range layers {
		if i := slices.IndexFunc(groups, func(group string) bool { return isWithin(group, path) }); i >= 0 {
			return groups[i], layer
		}
	}
	return "", -1
}

func TestImportsFollowTheLayers(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, modulePath+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		importer := strings.TrimPrefix(fields[0], modulePath)
		group, layer := findGroup(importer)
		if layer < 0 {
			t.Errorf("%s is in no layer", importer)
		}
		for _, imported := range fields[1:] {
			if path, isOwn := strings.CutPrefix(imported, modulePath); isOwn {
				if importedGroup, importedLayer := findGroup(path); importedGroup != group && importedLayer >= layer {
					t.Errorf("%s imports %s, which is not in a lower layer", importer, path)
				}
			}
			for library, importers := range libraryImporters {
				if isWithin(library, imported) && !slices.Contains(importers, importer) {
					t.Errorf("%s imports %s, which only %v may import", importer, imported, importers)
				}
			}
			if slices.Contains(pureGroups, group) && slices.Contains(ioPackages, imported) {
				t.Errorf("%s imports %s, but must do no I/O", importer, imported)
			}
		}
	}
}

func TestPublicPackagesExposeNoInternalType(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Mode: packages.NeedName | packages.NeedTypes}, modulePath+"pkg/...", modulePath+"manifests", modulePath+"skills")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("loading the packages:", err)
	}
	for _, pkg := range loaded {
		for _, name := range pkg.Types.Scope().Names() {
			for _, object := range listExportedObjects(pkg.Types.Scope().Lookup(name)) {
				if strings.Contains(object.Type().String(), modulePath+"internal/") {
					t.Errorf("%s.%s exposes %s", pkg.Name, name, object.Type())
				}
			}
		}
	}
}

// listExportedObjects returns an exported object and, for a type, its exported fields and methods.
func listExportedObjects(object types.Object) []types.Object {
	if !object.Exported() {
		return nil
	}
	objects := []types.Object{object}
	if structure, ok := object.Type().Underlying().(*types.Struct); ok {
		for field := range structure.Fields() {
			objects = append(objects, field)
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		objects = append(objects, method.Obj())
	}
	return slices.DeleteFunc(objects, func(member types.Object) bool { return !member.Exported() })
}
