package acceptance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security"
)

// Formats are the names that Write accepts.
var Formats = []string{"text", "json", "sarif", "github"}

// Write prints the result in one of Formats.
func (r Result) Write(w io.Writer, format string) error {
	var out string
	switch format {
	case "json":
		return WriteJSON(w, r)
	case "sarif":
		return WriteJSON(w, r.buildSARIF())
	case "github":
		out = r.formatAnnotations()
	default:
		for _, report := range r.listReports() {
			for _, found := range report.Findings {
				out += found.FormatText()
			}
			out += report.FormatVerdict() + "\n"
		}
	}
	_, err := io.WriteString(w, security.SanitizeControlChars(out))
	return err
}

func (r Result) listReports() []finding.Report {
	if len(r.Apps) > 0 {
		return r.Apps
	}
	return []finding.Report{r.Report}
}

// WriteJSON prints one indented JSON document.
func WriteJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

func (r Result) formatAnnotations() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var out strings.Builder
	for _, found := range r.Findings {
		level := strings.Replace(string(found.Severity), "note", "notice", 1)
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", level, property.Replace(r.getRepositoryPath(found)),
			max(found.Line, 1), found.Code, data.Replace(joinMessage(found)))
	}
	for _, report := range r.listReports() {
		out.WriteString(data.Replace(report.FormatVerdict()) + "\n")
	}
	return out.String()
}

func joinMessage(f finding.Finding) string { return strings.TrimSpace(f.Message + " " + f.Fix) }

// getRepositoryPath returns the path that SARIF and GitHub require, which is relative to the repository root.
func (r Result) getRepositoryPath(f finding.Finding) string {
	return path.Join(r.relativeDir, cmp.Or(f.File, "package.json"))
}
