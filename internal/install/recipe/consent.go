package recipe

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/analysis/consent"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/syntax/source"
)

// consentFeature makes recording wait for the app's consent manager.
var consentFeature = feature{configure: (*planner).configureConsent, add: (*planner).addConsent, remove: (*planner).removeConsent}

// configureConsent selects the gated module if the app asks for consent. Only --consent none removes an existing gate.
func (p *planner) configureConsent() error {
	if p.Consent == config.ConsentManual || p.Consent == config.ConsentNone {
		return nil
	}
	module := p.trace.FindGeneratedModule()
	keepsModule := module != nil && p.Consent == "" || len(p.trace.ListActiveInitCalls()) > 0 && p.isInitConditional()
	if module != nil && module.RequiresConsent || !keepsModule && consent.Detect(p.trace) != nil {
		p.Consent, p.connectsConsentManager = config.ConsentManual, true
	}
	return nil
}

func (p *planner) addConsent() error {
	module := p.trace.FindGeneratedModule()
	if module == nil {
		return nil
	}
	if p.Consent == config.ConsentNone {
		return p.removeConsent()
	}
	if !p.connectsConsentManager || !module.RequiresConsent || consent.HasCaller(p.trace, module.File.Path) || p.findAdapter(consentAdapter) != "" {
		return nil
	}
	detection := consent.Detect(p.trace)
	if detection == nil {
		return nil
	}
	added, err := p.addAdapter(consentAdapter, detection.CreateAdapter)
	if err != nil {
		p.addNote("Consent: the app has %s (%s), so recording waits for consent. The wizard cannot connect it, because %v.", detection.Name, p.Repo.DisplayPath(detection.File), err)
		return nil
	}
	p.addNote("Consent: nothing is loaded, stored or sent until %s reports consent for %s.", detection.Name, added.Note)
	return nil
}

func (p *planner) removeConsent() error {
	if p.findAdapter(consentAdapter) == "" {
		return nil
	}
	p.removeAdapter(consentAdapter)
	// Adapter.ListItem has no import that leads to it.
	for _, file := range (adapter.Search{Trace: p.trace, Files: p.trace.ListCodeFiles()}).ParseFiles("purposes") {
		p.editFirstNode(file.Path, func(script *source.File, node *source.Node) []source.Edit {
			index := slices.IndexFunc(node.Children, func(item *source.Node) bool {
				return item.Kind == source.Object && item.GetField("name") != nil && item.GetField("name").Text == generatedPrefix && strings.Contains(script.Text[item.Pos:item.End], "purposes")
			})
			if index < 0 || node.Kind != source.Array {
				return nil
			}
			return []source.Edit{script.RemoveListItem(node, node.Children[index])}
		})
	}
	p.refreshTrace()
	return nil
}
