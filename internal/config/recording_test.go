package config_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/config"
)

func TestResolveValidatesRecordingOptions(t *testing.T) {
	expected := config.Recording{Privacy: "strict", Consent: "manual", Record: "production", Identify: true}
	if settings, _, err := (config.Environment{}).Resolve(config.Flags{Recording: expected}); err != nil || settings.Recording != expected {
		t.Errorf("Recording = %+v, error = %v; expected %+v", settings.Recording, err, expected)
	}
	for message, recording := range map[string]config.Recording{
		`privacy value "off"; use one of standard, strict, sdk`: {Privacy: "off"},
		`consent value "yes"`: {Consent: "yes"},
		`record value "dev"`:  {Record: "dev"},
	} {
		if _, _, err := (config.Environment{}).Resolve(config.Flags{Recording: recording}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%+v: error = %v; expected %q", recording, err, message)
		}
	}
}
