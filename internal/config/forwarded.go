package config

// APIKeyVariable names the environment variable that contains the project key.
const APIKeyVariable = "HB_WIZARD_LOCAL_API_KEY"

// ListServerVariables returns the variables that the MCP server and its child processes use,
// for a host that starts the server with an allowlisted environment.
func ListServerVariables() []string {
	return []string{
		APIKeyVariable, "HB_INGESTION_URL", "HB_DASHBOARD_URL", "HB_WIZARD_NO_TELEMETRY", "DO_NOT_TRACK", BrowserVariable, "XDG_STATE_HOME",
		"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "npm_config_registry", "NPM_CONFIG_REGISTRY",
	}
}
