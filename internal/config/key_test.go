package config_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/config"
)

func TestValidateKey(t *testing.T) {
	const suffix = "Synthetic0123456789"
	for key, expected := range map[string]string{
		"":                                "",
		"hb_live_" + suffix:               "",
		"hb_dev_local" + suffix:           "",
		"sk_live_" + suffix:               "another service",
		"ghp_" + suffix:                   "another service",
		"AKIA" + suffix:                   "another service",
		"0123abcd" + suffix:               "does not start with hb_",
		"hb_live_your_key_here":           "placeholder",
		"hb_live_xxxxxxxx":                "placeholder",
		"'hb_live_" + suffix + "'":        "quote",
		"KEY=hb_live_" + suffix:           "invalid character",
		"https://ingest.humanbehavior.co": "swapped",
	} {
		err := config.ValidateKey(key)
		if (err == nil) != (expected == "") || err != nil && (!strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), key)) {
			t.Errorf("ValidateKey(%q) = %v, expected %q without the key", key, err, expected)
		}
	}
}
