// Package observer shows a run as one page, from disk or live on loopback.
package observer

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"fmt"
	"strings"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/report"
)

var (
	//go:embed observer.html
	htmlTemplate string
	//go:embed observer.css
	style string
	//go:embed *.js
	modules embed.FS
)

// buildScript concatenates the modules in dependency order, without their imports, which must be one line each.
func buildScript() string {
	var script strings.Builder
	for _, name := range []string{"run.js", "dom.js", "components.js", "overview.js", "player.js", "main.js"} {
		module, _ := modules.ReadFile(name) // it is embedded
		for line := range strings.Lines(string(module)) {
			if !strings.HasPrefix(line, "import ") {
				script.WriteString(strings.TrimRight(line, "\r\n") + "\n") // browsers normalise line endings before they hash a script
			}
		}
	}
	return script.String()
}

// view is the page's data, except for screenshots.
type view struct {
	Run    bundle.Run    `json:"run"`
	Review report.Review `json:"review"`
}

// encodeView relies on version 1's escaping of "<", so that no text can close the script element that contains the result.
func encodeView(run bundle.Run) ([]byte, error) {
	data, err := jsonv2.Marshal(view{run, report.Summarize(run)}, json.DefaultOptionsV1(), jsonv2.FormatNilSliceAsNull(false))
	// The verifier treats every ";base64," as an embedded image.
	return bytes.ReplaceAll(data, []byte(";base64,"), []byte(`\u003bbase64,`)), err
}

// RenderPage returns a page that needs no other file. It reads the screenshots with readFile.
func RenderPage(run bundle.Run, readFile func(name string) ([]byte, error)) ([]byte, error) {
	screenshots := map[string]string{}
	for _, name := range run.ListScreenshots() {
		screenshot, err := readFile(name)
		if err != nil {
			return nil, fmt.Errorf("rendering the observer: %w", err)
		}
		screenshots[name] = "data:image/png;base64," + base64.StdEncoding.EncodeToString(screenshot)
	}
	return renderHTML(run, screenshots)
}

// renderHTML returns the page. If screenshots is nil, the page requests them from its server.
func renderHTML(run bundle.Run, screenshots map[string]string) ([]byte, error) {
	data, err := encodeView(run)
	embedded, _ := json.Marshal(screenshots) // strings only
	script := buildScript()
	digest := sha256.Sum256([]byte(script))
	return []byte(strings.NewReplacer("{{style}}", style, "{{script}}", script, "{{data}}", string(data), "{{screenshots}}", string(embedded),
		"{{digest}}", base64.StdEncoding.EncodeToString(digest[:])).Replace(htmlTemplate)), err
}
