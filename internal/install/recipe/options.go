package recipe

import (
	"fmt"
	"strconv"

	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/syntax/source"
)

// updateModuleOptions applies the recording options that were specified to an existing module, and keeps the rest of it.
func (p *planner) updateModuleOptions(module *trace.GeneratedModule) error {
	p.modulePath = module.File.Path
	name := p.Repo.DisplayPath(p.modulePath)
	if p.Record != "" && module.IsProductionOnly != (p.Record == config.RecordProduction) {
		if !p.setRecordMode(module) {
			return fmt.Errorf("--record %s cannot be applied, because %s has been edited; change its isProduction test yourself, or run `wizard uninstall` and install again", p.Record, name)
		}
		p.addNote("%s changes to --record %s.", name, p.Record)
	}
	if isRequired := p.Consent == config.ConsentManual; (isRequired || p.Consent == config.ConsentNone) && isRequired != module.RequiresConsent {
		if !p.setConstant("requiresConsent", strconv.FormatBool(isRequired)) {
			return fmt.Errorf("--consent %s cannot be applied, because requiresConsent in %s is not a literal; edit it yourself", p.Consent, name)
		}
		p.addNote("requiresConsent in %s changes to %t.", name, isRequired)
	}
	if p.Privacy != "" && p.Privacy != module.PrivacyLevel && p.App.RunsInBrowser() {
		if !p.setConstant("privacyLevel", module.File.DetectStyle().Format("'"+p.Privacy+"'")) {
			return fmt.Errorf("--privacy %s cannot be applied, because privacyLevel in %s is not a literal; edit it yourself", p.Privacy, name)
		}
		p.Notes = append(p.Notes, p.describePrivacy()...)
	}
	if p.Repo.ReadText(p.modulePath) != module.File.Text {
		p.refreshTrace()
	}
	return nil
}

// findConstant returns the range of the literal that initializes a top-level constant.
func findConstant(file *source.File, name string) (start, end int, ok bool) {
	for _, statement := range file.Body {
		if pattern, value, ok := getSingleDeclaration(statement); ok && pattern.QualifiedName() == name {
			switch value.Kind {
			case source.String:
				return value.Pos, source.FindLiteralEnd(file.Text, value.Pos), true
			case source.Bool:
				return value.Pos, value.Pos + len(value.Text), true
			case source.Array:
				return value.Pos, value.End + 1, true
			default:
			}
		}
	}
	return 0, 0, false
}

func (p *planner) setConstant(name, literal string) bool {
	file, err := p.Repo.ParseFile(p.modulePath)
	if err != nil {
		return false
	}
	start, end, ok := findConstant(file, name)
	return ok && p.editFile(p.modulePath, source.Edit{Start: start, End: end, Text: literal})
}

// setRecordMode regenerates the files that depend on --record. It returns false if they have edits other than to the module's options.
func (p *planner) setRecordMode(module *trace.GeneratedModule) bool {
	oldMode := config.RecordAlways
	if module.IsProductionOnly {
		oldMode = config.RecordProduction
	}
	oldFiles, newFiles := p.regenerateFiles(p.modulePath, config.Recording{Record: oldMode}), p.regenerateFiles(p.modulePath, config.Recording{Record: p.Record})
	for i, file := range newFiles {
		if oldFiles[i].code == file.code {
			continue
		}
		if normalizeCode(copyOptions(module.File, oldFiles[i])) != normalizeCode(p.Repo.ReadText(file.path)) {
			return false
		}
		p.writeFile(file.path, copyOptions(module.File, file))
	}
	return len(newFiles) > 0
}

// copyOptions returns the code of generated with the values that module has for the option constants.
func copyOptions(module *source.File, generated generatedFile) string {
	file, err := source.Parse(generated.path, generated.code)
	if err != nil {
		return generated.code
	}
	var edits []source.Edit
	for _, name := range []string{"privateSelectors", "privacyLevel", "requiresConsent"} {
		valueStart, valueEnd, hasValue := findConstant(module, name)
		if start, end, ok := findConstant(file, name); ok && hasValue {
			edits = append(edits, source.Edit{Start: start, End: end, Text: module.Text[valueStart:valueEnd]})
		}
	}
	return source.Apply(generated.code, edits...)
}
