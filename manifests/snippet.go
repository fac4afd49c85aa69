package manifests

import (
	"strings"
	"sync"
	"text/template"
)

// Snippet contains the parameters of the templates in snippets/, which are the files that an install generates.
// The templates use single quotes, semicolons and two spaces, and enclose TypeScript-only text in « and ».
// They have no construct that a formatter would wrap at 80 columns, so they are stable at any line width.
type Snippet struct {
	Package, Version string
	TypeScript       bool
	SkipsTypeCheck   bool // JavaScript in a project with checkJs, which would require JSDoc types

	PrivacyLevel     string
	RequiresConsent  bool
	ProductionTest   string // an expression; if set, only a production build records
	ProductionImport string // the import statement that ProductionTest requires

	KeyName, URLName string // environment variables
	Key, URL         string // expressions

	// The import specifiers of the generated files. ConfigImport and VariablesImport are empty if the file is not required.
	ModuleImport, PrivacyImport, ConfigImport, VariablesImport string

	StartFunction string
	ExportsStart  bool   // if false, the module calls StartFunction when it is imported
	LoaderExport  string // the export that the framework requires of the file that loads the module
	LoaderPackage string // the package that the loader imports
	SkipCondition string // an expression; if it is true, the module does nothing
	IsStatic      bool   // the build rejects import()

	MissingTypes   *MissingTypes
	EnvTypes       string // the types of import.meta.env, if the project lacks them
	IgnoresExports bool   // its module resolution predates the exports field
	DeclaresNames  bool   // its types allow only declared variable names
	DeclaresMeta   bool   // Key and URL cast import.meta to the type Meta
}

var loadTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(files, "snippets/*.tmpl"))
})

// Render returns the code of the template snippets/<name>.tmpl.
func (s Snippet) Render(name string) string {
	var code strings.Builder
	if err := loadTemplates().ExecuteTemplate(&code, name+".tmpl", s); err != nil {
		panic(err) // the templates are embedded, so this is a programming error
	}
	return SelectLanguage(code.String(), s.TypeScript, s.SkipsTypeCheck)
}

// SelectLanguage returns code as TypeScript, or as JavaScript without the text between « and ».
func SelectLanguage(code string, isTypeScript, skipsTypeCheck bool) string {
	if isTypeScript {
		return strings.NewReplacer("«", "", "»", "").Replace(code)
	}
	var javaScript strings.Builder
	if skipsTypeCheck {
		javaScript.WriteString("// @ts-nocheck\n")
	}
	for part := range strings.SplitSeq(code, "»") {
		untyped, _, _ := strings.Cut(part, "«")
		javaScript.WriteString(untyped)
	}
	return javaScript.String()
}
