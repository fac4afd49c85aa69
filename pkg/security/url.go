package security

import (
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/example/hbwizard/internal/diagnostic"
)

// CheckURL accepts the base URL of a service: HTTPS, or HTTP on loopback.
func CheckURL(service, serviceURL string) error {
	parsed, err := url.Parse(serviceURL)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return fmt.Errorf("the %s URL must be an absolute URL that starts with https://", service)
	case parsed.User != nil || strings.ContainsAny(serviceURL, "?#'\"`\\$;, <>"):
		return fmt.Errorf("the %s URL must be a plain origin and path, with no credentials, query or quotes", service)
	case parsed.Scheme == "http" && !IsLoopback(parsed):
		return diagnostic.WithHint(fmt.Errorf("the %s URL uses plain HTTP, which is allowed on loopback only", service), "use https://")
	}
	return nil
}

// IsLoopback reports whether the host of serviceURL is a loopback address.
func IsLoopback(serviceURL *url.URL) bool {
	host := strings.ToLower(serviceURL.Hostname())
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
