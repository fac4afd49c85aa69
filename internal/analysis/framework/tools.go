package framework

import "slices"

// Program is an executable that builds or checks a framework's apps.
type Program struct {
	Name    string
	Package string // the package that provides it, if its name differs
	// BuildsByDefault is set when it needs no subcommand, such as build or generate, for a production build.
	BuildsByDefault bool
	// CheckSubcommand runs its type checker or linter. An agent may run no other subcommand.
	CheckSubcommand string
}

// TypeChecker replaces tsc in an app that has Dependency.
type TypeChecker struct {
	Dependency string
	Command    []string
	// ErrorPattern is a regular expression that captures the file, the line number and the message.
	ErrorPattern string
}

// Platform describes a runtime other than the browser, which has an SDK of its own.
type Platform struct {
	Name string // the key of its SDK in the manifests, and the name of its module's template
	// Installer is a package whose install subcommand adds dependencies in compatible versions. It runs the app's config.
	Installer string
	// VersionsFile, in the Installer's package, maps package names to those versions.
	VersionsFile string
	NextSteps    []string
	// PrivacySummary has three lines: what is sent, what is not, and how to change that.
	PrivacySummary []string
}

// FindProgram returns the program of any framework with the given name.
func FindProgram(name string) (Program, bool) {
	for _, framework := range ListFrameworks() {
		if i := slices.IndexFunc(framework.Programs, func(program Program) bool { return program.Name == name }); i >= 0 {
			return framework.Programs[i], true
		}
	}
	return Program{}, false
}

// IsInstaller reports whether name is the Installer of a platform.
func IsInstaller(name string) bool {
	return slices.ContainsFunc(ListFrameworks(), func(f *Framework) bool { return f.Platform != nil && f.Platform.Installer == name })
}
