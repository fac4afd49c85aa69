package config

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/security"
)

// Dashboard is the service that signs users in.
type Dashboard struct {
	URL        string
	IsExplicit bool   // a flag or a variable set URL
	Bypass     string // the secret of a protected staging deployment
}

// ResolveDashboard returns the dashboard at explicitURL, else at HB_DASHBOARD_URL, else the hosted one.
func (e Environment) ResolveDashboard(explicitURL string) (Dashboard, error) {
	explicitURL = cmp.Or(explicitURL, e.DashboardURL)
	dashboard := Dashboard{strings.TrimRight(cmp.Or(explicitURL, manifests.GetEnv().DashboardURL), "/"), explicitURL != "", e.StagingBypass}
	return dashboard, security.CheckURL("dashboard", dashboard.URL)
}

// GetIngestionURL returns where this dashboard's projects send events.
func (d Dashboard) GetIngestionURL() string {
	parsed, _ := url.Parse(d.URL)
	hosted, _ := url.Parse(manifests.GetEnv().DashboardURL)
	local, _ := url.Parse(manifests.GetEnv().LocalIngestionURL)
	switch host := parsed.Hostname(); {
	case security.IsLoopback(parsed):
		return parsed.Scheme + "://" + net.JoinHostPort(host, local.Port())
	case strings.HasSuffix(host, "."+hosted.Host) && strings.Contains(host, "staging"):
		return manifests.GetEnv().StagingIngestionURL
	}
	return manifests.GetEnv().IngestionURL
}
