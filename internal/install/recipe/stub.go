package recipe

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/syntax/source"
)

// stubHeader starts a module whose functions do nothing. It keeps the user's calls valid after an uninstall.
const stubHeader = "// Human Behavior is uninstalled, so these functions do nothing."

const stubInstruction = "\n// Remove their calls, then run `wizard uninstall` again to delete this file.\n"

// stubFunctions are the module's exports that return nothing.
var stubFunctions = []string{"setRecordingConsent", "identifyUser", "resetUser", "trackEvent", framework.InitFunction}

func isStub(text string) bool {
	return strings.HasPrefix(strings.TrimPrefix(text, source.BOM), stubHeader)
}

// replaceWithStub does nothing if an importer may use an export that the user added to the module.
func (p *planner) replaceWithStub(module string, importers []reference) {
	file, err := p.Repo.ParseFile(module)
	if err != nil || isStub(file.Text) {
		return
	}
	for name := range file.Exports {
		if !slices.Contains(stubFunctions, name) && slices.ContainsFunc(importers, func(ref reference) bool {
			return name == "default" || len(findInCode(p.Repo.ReadText(ref.file), name)) > 0
		}) {
			return
		}
	}
	code := stubHeader + stubInstruction
	if source.IsTypeScript(module) {
		code += "const noop: (...args: unknown[]) => void = () => undefined;\n\n"
	} else {
		code += "/** @type {(...args: unknown[]) => void} */\nconst noop = () => undefined;\n\n"
	}
	var exports string
	for _, name := range stubFunctions {
		if file.Exports[name] != nil {
			exports += "export const " + name + " = noop;\n"
		}
	}
	if exports == "" { // the module is imported dynamically, for its side effects
		exports = "export default noop;\n"
	}
	p.writeFile(module, file.DetectStyle().Format(code+exports))
}
