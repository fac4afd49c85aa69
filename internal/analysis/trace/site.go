package trace

import (
	"path"
	"regexp"
	"strings"

	"github.com/example/hbwizard/internal/analysis/csp"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

// isSDKSpecifier reports whether specifier names the SDK's package, or a site's copy of it.
func isSDKSpecifier(sdk *manifests.SDK, specifier string) bool {
	_, isPackage := sdk.ParseSubpath(specifier)
	return isPackage || path.Base(specifier) == framework.SDKCopy
}

// resolveProjectFile treats the SDK's copy as external, like its package.
func (t *Trace) resolveProjectFile(from, specifier string) string {
	if path.Base(specifier) == framework.SDKCopy {
		return ""
	}
	return t.Resolver.Resolve(from, specifier)
}

// scanSiteFiles searches the files that the graph omits: templates that are not HTML, and the Python code of a backend.
func (t *Trace) scanSiteFiles() {
	for _, page := range t.App.Site.Pages {
		if source.IsCode(page.File) {
			continue
		}
		text := t.Repo.ReadText(page.File)
		if initializesFromScriptTag(t.App.GetSDK(), text) {
			t.ScriptTagPages = append(t.ScriptTagPages, page.File)
		}
		if csp.MaySetPolicy(text) {
			t.PolicyFiles = append(t.PolicyFiles, page.File)
		}
	}
	for _, file := range t.appFiles {
		if path.Ext(file) == ".py" && strings.Contains(t.Repo.ReadText(file), "Talisman") {
			t.PolicyFiles = append(t.PolicyFiles, file)
		}
	}
}

// GlobalCall is the user's use of a function of framework.ScriptGlobal.
type GlobalCall struct {
	File, Function string
	Offset         int
}

// ListGlobalCalls searches the text of a site's scripts and templates, because a template's expressions do not parse.
func (t *Trace) ListGlobalCalls() []GlobalCall {
	if t.App.Site == nil {
		return nil
	}
	pattern := regexp.MustCompile(`\b` + framework.ScriptGlobal + `\s*[?!]?\.\s*(setRecordingConsent|identifyUser|resetUser|trackEvent)\b`)
	var calls []GlobalCall
	for _, file := range t.appFiles {
		if !source.IsCode(file) && !htmlpage.IsTemplate(file) && path.Ext(file) != ".md" || strings.HasPrefix(path.Base(file), "humanbehavior") {
			continue
		}
		text := t.Repo.ReadText(file)
		if !strings.Contains(text, framework.ScriptGlobal) || path.Ext(file) == ".md" && !strings.Contains(text, "<script") {
			continue
		}
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			line := strings.TrimSpace(text[strings.LastIndexByte(text[:match[0]], '\n')+1 : match[0]])
			if !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "*") && !strings.HasPrefix(line, "/*") && !htmlpage.IsInComment(text, match[0]) {
				calls = append(calls, GlobalCall{file, text[match[2]:match[3]], match[0]})
			}
		}
	}
	return calls
}
