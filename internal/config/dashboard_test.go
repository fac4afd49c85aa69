package config_test

import (
	"testing"

	"github.com/example/hbwizard/internal/config"
)

func TestIngestionURLFollowsTheDashboard(t *testing.T) {
	for address, expected := range map[string]string{
		"http://localhost:3000":            "http://localhost:8000",
		"http://[::1]:3000/":               "http://[::1]:8000",
		"https://staging.humanbehavior.co": "https://ingest-staging.humanbehavior.co",
		"https://staging.example.invalid":  "https://ingest.humanbehavior.co",
		"https://humanbehavior.co":         "https://ingest.humanbehavior.co",
	} {
		if dashboard, err := (config.Environment{}).ResolveDashboard(address); err != nil || dashboard.GetIngestionURL() != expected {
			t.Errorf("%s gives %s (%v)", address, dashboard.GetIngestionURL(), err)
		}
	}
	if _, err := (config.Environment{}).ResolveDashboard("http://example.invalid"); err == nil {
		t.Error("plain HTTP was accepted")
	}
}
