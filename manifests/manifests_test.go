package manifests_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/example/hbwizard/manifests"
)

func TestSubpath(t *testing.T) {
	sdk := manifests.GetSDKs()["browser"]
	for specifier, expected := range map[string]string{"humanbehavior-js": ".", "humanbehavior-js/react": "./react", "humanbehavior-js-extra": "", "./humanbehavior": ""} {
		if actual, ok := sdk.ParseSubpath(specifier); ok != (expected != "") || ok && actual != expected {
			t.Errorf("Subpath(%q) = %q, %v; expected %q", specifier, actual, ok, expected)
		}
	}
}

// The scrubber relies on the internals of one version.
func TestBrowserSDKIsPinnedToTheDocumentedVersion(t *testing.T) {
	version := manifests.GetSDKs()["browser"].Packages[0].Range
	if !regexp.MustCompile(`^\d+\.\d+\.\d+$`).MatchString(version) || !strings.Contains(manifests.ReadText("contract.md"), "version "+version) {
		t.Errorf("range %q is not the exact version that contract.md describes", version)
	}
}

func TestEachLoaderIsComplete(t *testing.T) {
	for name, loader := range manifests.GetEnv().Loaders {
		if len(loader.Accessors) == 0 || len(loader.Prefixes) == 0 || len(loader.Files) == 0 {
			t.Errorf("loader %s lacks accessors, prefixes or files: %+v", name, loader)
		}
	}
}

func TestRenderIncludesTypesOnlyInTypeScript(t *testing.T) {
	const signature = "export function setRecordingConsent(granted"
	for _, template := range []string{"module", "expo"} {
		typed, untyped := manifests.Snippet{TypeScript: true}.Render(template), manifests.Snippet{}.Render(template)
		if !strings.Contains(typed, signature+": boolean): void {") || !strings.Contains(untyped, signature+") {") || strings.ContainsAny(typed+untyped, "«»") {
			t.Errorf("%s:\n%s\n%s", template, typed, untyped)
		}
	}
}

// Restyling replaces every single quote, so none may be inside a string or a regular expression, and no line may need wrapping.
func TestTemplatesCanBeRestyled(t *testing.T) {
	snippet := manifests.Snippet{TypeScript: true, StartFunction: "startHumanBehavior", Version: "0.0.00"}
	for _, template := range []string{"module", "privacy", "expo"} {
		for line := range strings.SplitSeq(snippet.Render(template), "\n") {
			isComment := strings.HasPrefix(strings.TrimSpace(line), "//")
			if len(line) > 80 || !isComment && (strings.Contains(line, `"`) || strings.Count(line, "'")%2 != 0) {
				t.Errorf("%s: %s", template, line)
			}
		}
	}
}
