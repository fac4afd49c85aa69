// Package adapter describes a generated file that connects one library of an app to the generated module.
// The consent and auth packages create adapters; the recipe writes and mounts them.
package adapter

import (
	_ "embed" // for the shared template definitions
	"fmt"
	"strings"
	"text/template"
	"unicode"

	"github.com/example/hbwizard/internal/syntax/source"
)

// Mount is how an app runs an adapter's export.
type Mount int

// The mounts.
const (
	// AtStartup calls the export in the browser, where the app loads the module.
	AtStartup Mount = iota
	// AsNuxtPlugin has no export: Nuxt loads the file from its plugins directory.
	AsNuxtPlugin
	// InProvider renders the export as a child of each site, a JSX element.
	InProvider
	// OnClient passes the result of each site, a call that creates a client, to the export, which returns it.
	OnClient
	// InList adds the export to each site, an array literal.
	InList
)

// Adapter is the code for one library in one app.
type Adapter struct {
	// Template uses single quotes, semicolons and two spaces, with «» around what only TypeScript has.
	Template string
	// Values are the template's fields, besides Module and Export. Each is placed inside a string literal.
	Values map[string]string
	// Imports maps further template fields to files of the app. A field's value is the import specifier.
	Imports map[string]string
	Export  string
	Mount   Mount
	Sites   []source.Location
	// ListItem is an object literal with the name "humanbehavior", which an AtStartup adapter adds to each site.
	ListItem string
	// Note tells the user what the adapter depends on.
	Note string
}

//go:embed shared.tmpl
var sharedDefinitions string

// Render returns the code. It fails if a value would need escaping in a string literal.
func (a *Adapter) Render(moduleSpecifier string, getSpecifier func(file string) string) (string, error) {
	fields := map[string]string{"Module": moduleSpecifier, "Export": a.Export}
	for name, value := range a.Values {
		fields[name] = value
	}
	for name, file := range a.Imports {
		fields[name] = getSpecifier(file)
	}
	for name, value := range fields {
		if strings.ContainsAny(value, "'\"`\\«»") || strings.ContainsFunc(value, unicode.IsControl) {
			return "", fmt.Errorf("the %s %q contains a quote or a control character", strings.ToLower(name), value)
		}
	}
	var code strings.Builder
	err := template.Must(template.Must(template.New("").Parse(sharedDefinitions)).Parse(a.Template)).Execute(&code, fields)
	return code.String(), err
}

// SelectVariant returns the template that runs one definition of a file with several.
func SelectVariant(definitions, name string) string {
	return strings.TrimSpace(definitions) + `{{template "` + name + `" .}}`
}
