//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
)

// probeScript requests each URL and then a forbidden image, whose violation is the last. It posts the list of violations.
const probeScript = `<!doctype html><script type="module">
const violations = [];
addEventListener('securitypolicyviolation', (event) => {
  violations.push(event.blockedURI + ' ' + event.originalPolicy);
  if (event.effectiveDirective === 'img-src') fetch('/violations', { method: 'POST', body: violations.join('\n') + '\n' });
});
await Promise.allSettled([...new Set(%s)].map((url) => fetch(url)));
new Image().src = '/image';
</script>`

// Each source is in a report-only policy of its own. The enforced policy blocks the requests, so none leaves the browser.
func TestSourceMatchesAreThoseOfChromium(t *testing.T) {
	t.Parallel()
	matches, violations := fixture.ListSourceMatches(), make(chan string, 1)
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "img-src 'none'; connect-src 'self'")
		var urls []string
		for i, match := range matches {
			w.Header().Add("Content-Security-Policy-Report-Only", fmt.Sprintf("connect-src %s; report-to case%d", match.Source, i))
			urls = append(urls, match.URL)
		}
		encodedURLs, _ := json.Marshal(urls)
		fmt.Fprintf(w, probeScript, encodedURLs)
	})
	mux.HandleFunc("/violations", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		violations <- string(body)
	})
	server := httptest.NewUnstartedServer(mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Chromium rejects the certificate once for each connection
	server.StartTLS()
	defer server.Close()
	chrome, err := browser.Launch(t.Context(), browser.Options{Path: os.Getenv(config.BrowserVariable), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	defer chrome.Close()
	page, err := chrome.NewPage(browser.PageOptions{})
	if err == nil {
		_, err = page.Open(server.URL, time.Minute)
	}
	if err != nil || !page.WaitUntil(t.Context(), time.Minute, func() bool { return len(violations) > 0 }) {
		t.Fatalf("the page posted no violations; error %v", err)
	}
	reported := <-violations
	for i, match := range matches {
		if isAllowed := !strings.Contains(reported, fmt.Sprintf("%s connect-src %s; report-to case%d\n", match.URL, match.Source, i)); isAllowed != match.IsAllowed {
			t.Errorf("%s for %s: Chromium's result is %v", match.Source, match.URL, isAllowed)
		}
	}
}
