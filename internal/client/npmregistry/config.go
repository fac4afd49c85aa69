package npmregistry

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/syntax/yamlnode"
)

const defaultRegistry = "https://registry.npmjs.org/"

// Config contains npm's settings by key.
type Config map[string]string

// LoadConfig reads, in descending order of precedence, the npm_config_ variables, the .npmrc and .yarnrc.yml
// of each of projectDirs, and those of the user.
func LoadConfig(projectDirs []string, getenv func(string) string) Config {
	getSetting := func(key string) string {
		name := "npm_config_" + strings.ReplaceAll(key, "-", "_")
		return cmp.Or(getenv(name), getenv(strings.ToUpper(name)))
	}
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	config := Config{}
	config.addFiles(cmp.Or(getSetting("userconfig"), filepath.Join(home, ".npmrc")), filepath.Join(home, ".yarnrc.yml"), getenv)
	for _, dir := range slices.Backward(projectDirs) {
		config.addFiles(filepath.Join(dir, ".npmrc"), filepath.Join(dir, ".yarnrc.yml"), getenv)
	}
	for _, key := range []string{"registry", "https-proxy", "proxy", "cafile"} {
		config[key] = cmp.Or(getSetting(key), config[key])
	}
	return config
}

func (c Config) addFiles(npmrc, yarnrc string, getenv func(string) string) {
	readFile := func(name string) string {
		data, _ := os.ReadFile(name) // each file is optional
		return strings.TrimPrefix(string(data), source.BOM)
	}
	reference := regexp.MustCompile(`\$\{(\w+)(?:\?|:?-([^}]*))?\}`)
	expandVariables := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(match string) string {
			groups := reference.FindStringSubmatch(match)
			return cmp.Or(getenv(groups[1]), groups[2])
		})
	}
	yarn := yamlnode.Parse(readFile(yarnrc))
	if registry := expandVariables(yamlnode.GetString(yarn, "npmRegistryServer")); registry != "" {
		_, address, _ := strings.Cut(strings.TrimSuffix(registry, "/"), ":")
		c["registry"], c[address+"/:_authToken"] = registry, expandVariables(yamlnode.GetString(yarn, "npmAuthToken"))
	}
	for key, value := range ParseSettings(readFile(npmrc)) {
		c[expandVariables(key)] = expandVariables(value)
	}
}

// ParseSettings reads the text of an .npmrc.
func ParseSettings(text string) map[string]string {
	settings := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, isSetting := strings.Cut(strings.TrimSpace(line), "=")
		if !isSetting || key == "" || key[0] == '#' || key[0] == ';' {
			continue
		}
		if value = strings.TrimSpace(value); len(value) > 1 && (value[0] == '"' || value[0] == '\'') && value[len(value)-1] == value[0] {
			value = value[1 : len(value)-1]
		} else if comment := strings.IndexAny(value, "#;"); comment >= 0 {
			value = strings.TrimSpace(value[:comment])
		}
		settings[strings.TrimSpace(key)] = value
	}
	return settings
}

func (c Config) getRegistry() (*url.URL, error) {
	registry, err := url.Parse(cmp.Or(c["registry"], defaultRegistry))
	if err != nil || registry.Host == "" || registry.Scheme != "https" && registry.Scheme != "http" {
		return nil, errors.New("the registry in your npm config is not an http or https URL")
	}
	return registry, nil
}

// getAuthorization returns the header for the credentials whose key is the longest prefix of target, or "".
func (c Config) getAuthorization(target *url.URL) string {
	for dir := path.Dir(path.Clean("/" + target.Path)); ; dir = path.Dir(dir) {
		address := "//" + target.Host + strings.TrimSuffix(dir, "/")
		getValue := func(key string) string { return cmp.Or(c[address+"/:"+key], c[address+":"+key]) }
		switch password, _ := base64.StdEncoding.DecodeString(getValue("_password")); {
		case getValue("_authToken") != "":
			return "Bearer " + getValue("_authToken")
		case getValue("_auth") != "":
			return "Basic " + getValue("_auth")
		case len(password) > 0:
			return "Basic " + base64.StdEncoding.EncodeToString([]byte(getValue("username")+":"+string(password)))
		case dir == "/":
			return ""
		}
	}
}

func (c Config) newTransport() (*http.Transport, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if proxy, err := url.Parse(cmp.Or(c["https-proxy"], c["proxy"])); err == nil && proxy.Host != "" {
		transport.Proxy = http.ProxyURL(proxy)
	}
	if c["cafile"] != "" {
		certificates, err := os.ReadFile(c["cafile"])
		if err != nil {
			return nil, fmt.Errorf("reading the cafile of your npm config: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates)
	}
	return transport, nil
}
