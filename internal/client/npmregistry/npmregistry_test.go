package npmregistry_test

import (
	"encoding/pem"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/client/npmregistry"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestDownloadUsesTheConfiguredRegistryAndItsCredentials(t *testing.T) {
	tarball, integrity := fixture.PackTarball(t, "dist/a.js", "content")
	var authorization string
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if authorization = r.Header.Get("Authorization"); r.URL.Path != "/npm/sdk/-/sdk-1.0.0.tgz" {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(tarball)
	}))
	defer server.Close()
	registry, address := server.URL+"/npm", strings.TrimPrefix(server.URL, "https:")
	const unusedRegistry = "registry=http://127.0.0.1:1\n"
	for name, testCase := range map[string]struct {
		files                                       []string
		variable, integrity, authorization, message string
	}{
		"variable": {files: []string{"app/.npmrc", unusedRegistry}, variable: registry},
		"project over user": {
			files:         []string{"app/.npmrc", "\ufeff; comment\r\nregistry = \"" + registry + "/\"\r\n", ".npmrc", unusedRegistry + address + "/npm/:_authToken=${TOKEN}\n"},
			authorization: "Bearer secret",
		},
		"password":             {files: []string{".npmrc", "registry=" + registry + "\n" + address + "/:username=a\n" + address + "/:_password=Yg==\n"}, authorization: "Basic YTpi"},
		"another host's token": {files: []string{".npmrc", "registry=" + registry + "\n//example.test/:_authToken=secret\n" + address + "/other/:_authToken=secret\n"}},
		"Yarn":                 {files: []string{"app/.yarnrc.yml", "npmRegistryServer: " + registry + "\nnpmAuthToken: ${TOKEN}\n"}, authorization: "Bearer secret"},
		"modified tarball":     {variable: registry, integrity: "sha512-other", message: "failed the integrity check"},
		"absent package":       {variable: strings.Replace(server.URL, "//", "//a:secret@", 1), authorization: "Basic YTpzZWNyZXQ=", message: "HTTP 404"},
		"invalid URL":          {variable: "secret", message: "not an http or https URL"},
	} {
		certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		home := fixture.Project{}.With(testCase.files...).With("ca.pem", string(certificate)).WriteTempDir(t)
		variables := map[string]string{"HOME": home, "TOKEN": "secret", "NPM_CONFIG_REGISTRY": testCase.variable, "npm_config_cafile": home + "/ca.pem"}
		file := npmregistry.File{Package: "sdk", Version: "1.0.0", Path: "dist/a.js", Integrity: integrity + testCase.integrity}
		authorization = ""
		content, err := npmregistry.LoadConfig([]string{home + "/app"}, func(name string) string { return variables[name] }).Download(t.Context(), file)
		switch {
		case authorization != testCase.authorization:
			t.Errorf("%s: the Authorization header is %q, expected %q", name, authorization, testCase.authorization)
		case testCase.message == "" && content != "content":
			t.Errorf("%s: the content is %q, error %v", name, content, err)
		case testCase.message != "" && (err == nil || !strings.Contains(err.Error(), testCase.message) || strings.Contains(err.Error(), "secret")):
			t.Errorf("%s: the error is %v, expected %q", name, err, testCase.message)
		}
	}
}

func TestParseSettingsIgnoresFormatting(t *testing.T) {
	expected := map[string]string{"registry": "https://example.test/a?b=c", "//example.test/:_auth": "YQ==", "fund": ""}
	random := rand.New(rand.NewPCG(1, 1))
	choose := func(options ...string) string { return options[random.IntN(len(options))] }
	for range 500 {
		var text strings.Builder
		for _, key := range []string{"registry", "//example.test/:_auth", "fund"} {
			value := expected[key]
			text.WriteString(choose("", "\n", "# a=b\n", " ;a=b\r\n") + choose("", " ") + key + choose("=", " = ") +
				choose(value, `"`+value+`"`, "'"+value+"'", value+" ; comment") + choose("\n", " \r\n"))
		}
		if diff := cmp.Diff(expected, npmregistry.ParseSettings(text.String())); diff != "" {
			t.Fatalf("%q:\n%s", text.String(), diff)
		}
	}
}
