package csp

import (
	"cmp"
	"net/url"
	"strings"
)

// GetOrigin returns a URL's scheme and host, or "" for a relative URL.
func GetOrigin(target *url.URL) string {
	if target.Host == "" {
		return ""
	}
	return target.Scheme + "://" + target.Host
}

// matchesSource reports whether a source expression matches target in Chromium.
func matchesSource(expression string, target *url.URL) bool {
	if expression == "*" {
		return true
	}
	if target.Host == "" { // SvelteKit adds the quotes
		return strings.EqualFold(strings.Trim(expression, "'"), "self")
	}
	if scheme, ok := strings.CutSuffix(expression, ":"); ok {
		return strings.EqualFold(scheme, target.Scheme) || isUpgrade(scheme, target.Scheme)
	}
	scheme, rest, hasScheme := strings.Cut(expression, "://")
	if !hasScheme { // the page's scheme, which is https unless the target is on loopback too
		scheme, rest = target.Scheme, expression
	}
	authority, sourcePath, hasPath := strings.Cut(rest, "/")
	host, port, _ := strings.Cut(strings.ToLower(authority), ":")
	return matchesHost(host, strings.ToLower(target.Hostname())) && matchesSchemeAndPort(scheme, port, target) && (!hasPath || matchesPath("/"+sourcePath, target.Path))
}

func isUpgrade(sourceScheme, targetScheme string) bool {
	return strings.EqualFold(sourceScheme, "http") && targetScheme == "https"
}

func matchesHost(pattern, hostname string) bool {
	suffix, isWildcard := strings.CutPrefix(pattern, "*")
	return pattern == hostname || isWildcard && (suffix == "" || suffix[0] == '.') && strings.HasSuffix(hostname, suffix)
}

// matchesSchemeAndPort upgrades http to https only on the default port, or with a wildcard port.
func matchesSchemeAndPort(scheme, port string, target *url.URL) bool {
	defaultPort := map[string]string{"http": "80", "https": "443"}[target.Scheme]
	targetPort := cmp.Or(target.Port(), defaultPort)
	if isUpgrade(scheme, target.Scheme) {
		return port == "*" || (port == "" || port == "80" || port == "443") && targetPort == "443"
	}
	return strings.EqualFold(scheme, target.Scheme) && (port == "*" || cmp.Or(port, defaultPort) == targetPort)
}

func matchesPath(sourcePath, targetPath string) bool {
	if i := strings.IndexAny(sourcePath, "?#"); i >= 0 {
		sourcePath = sourcePath[:i]
	}
	if decoded, err := url.PathUnescape(sourcePath); err == nil {
		sourcePath = decoded
	}
	return sourcePath == targetPath || strings.HasSuffix(sourcePath, "/") && strings.HasPrefix(targetPath, sourcePath)
}
