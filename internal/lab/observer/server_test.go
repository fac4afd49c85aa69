package observer_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/observer"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/security/redact"
)

func TestServerServesOnlyBundleFilesToLoopbackHosts(t *testing.T) {
	dir := fixture.Project{}.With("secret.png", "secret").WriteTempDir(t)
	lane := bundle.Lane{ID: "a", Title: "</script><b>{{style}}"}
	writer, err := bundle.Create(dir, bundle.Run{Screenshots: "raw", Lanes: []bundle.Lane{lane}}, redact.NewForStorage())
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	lane.Steps = []bundle.Step{{Screenshot: writer.SaveScreenshot("a", 1, []byte("screenshot data"))}, {Screenshot: "screenshots/../../../../secret.png"}}
	writer.UpdateLane(lane)
	writer.SaveScreenshot("uncited", 1, []byte("secret"))
	server, err := observer.Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	server.ServeBundle(writer.Bundle)
	for _, c := range []struct {
		host, path, body string
		status           int
	}{
		{"", "", `\u003c/script\u003e\u003cb\u003e{{style}}`, 200},
		{"", "screenshots/a-001.png", "screenshot data", 200},
		{"", "screenshots/uncited-001.png", "", 404},
		{"", "screenshots/..%2f..%2f..%2f..%2fsecret.png", "", 404},
		{"", "secret.png", "", 404},
		{"rebound.invalid", "updates", "", 403},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+c.path, nil)
		request.Host = c.host // only the header: the connection is to the test's own server
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if response.Body.Close(); response.StatusCode != c.status || !strings.Contains(string(body), c.body) {
			t.Errorf("%+v: got %d %.200s", c, response.StatusCode, body)
		}
	}
}
