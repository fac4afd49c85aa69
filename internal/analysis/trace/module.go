package trace

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// GeneratedModule contains the options of the module that an install generates, as the user may have edited them.
type GeneratedModule struct {
	File             *source.File
	PrivacyLevel     string // empty for Expo
	RequiresConsent  bool
	IsProductionOnly bool
	PrivateSelectors []string

	selectorList *source.Node
}

// FindGeneratedModule returns the generated module that contains an init call, or nil.
func (t *Trace) FindGeneratedModule() *GeneratedModule {
	for _, call := range t.InitCalls {
		if module := ParseGeneratedModule(call.At.File); module != nil {
			return module
		}
	}
	return nil
}

// ParseGeneratedModule returns nil unless file has the exports and constants of a generated module.
func ParseGeneratedModule(file *source.File) *GeneratedModule {
	if file.Exports["setRecordingConsent"] == nil || file.Scope["requiresConsent"] == nil {
		return nil
	}
	module := &GeneratedModule{File: file}
	source.Walk(file.Body, func(node *source.Node) {
		if node.Kind == source.Ident && node.Symbol.Name == "isProduction" {
			module.IsProductionOnly = true
		}
		if node.Kind != source.Declare {
			return
		}
		switch value := node.Children[1]; node.Children[0].QualifiedName() {
		case "privacyLevel":
			module.PrivacyLevel = value.Text
		case "requiresConsent":
			module.RequiresConsent = value.Kind != source.Bool || value.Text == "true"
		case "privateSelectors":
			if value.Kind == source.Array {
				module.selectorList = value
			}
		}
	})
	if module.selectorList != nil {
		for _, item := range module.selectorList.Children {
			if item.Kind == source.String {
				module.PrivateSelectors = append(module.PrivateSelectors, item.Text)
			}
		}
	}
	return module
}

// AddPrivateSelectors returns the module's text with the selectors that its list lacks.
// It returns false if the list is not an array literal.
func (m *GeneratedModule) AddPrivateSelectors(selectors ...string) (string, bool) {
	const maxLineWidth = 80
	if m.selectorList == nil {
		return "", false
	}
	style := m.File.DetectStyle()
	var literals []string
	for i, selector := range selectors {
		if !slices.Contains(m.PrivateSelectors, selector) && !slices.Contains(selectors[:i], selector) {
			literals = append(literals, source.QuoteString(selector, style.Quote))
		}
	}
	if len(literals) == 0 {
		return m.File.Text, true
	}
	list, inline := m.selectorList, strings.Join(literals, ", ")
	column := list.Pos - strings.LastIndexByte(m.File.Text[:list.Pos], '\n')
	if current := m.File.Text[list.Pos+1 : list.End]; !strings.Contains(current, "\n") && column+len(current+inline+", ];") <= maxLineWidth {
		if len(list.Children) > 0 {
			inline += ", "
		}
		return source.Apply(m.File.Text, source.Insert(list.Pos+1, inline)), true
	}
	return source.Apply(m.File.Text, m.File.Prepend(list, strings.Join(literals, ","+style.Newline))), true
}
