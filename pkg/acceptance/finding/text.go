package finding

import (
	"fmt"
	"strings"
)

// FormatLocation returns the location as file:line.
func (f Finding) FormatLocation() string {
	if f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return f.File
}

const maxSourceLineLength = 160

// FormatText returns the finding as a paragraph for a terminal, with a blank line after it.
func (f Finding) FormatText() string {
	text := fmt.Sprintf("%s  %s\n  %s\n", f.Severity, strings.TrimSpace(f.FormatLocation()+"  ["+string(f.Code)+"]"), f.Message)
	if line := []rune(f.Source); len(line) > 0 {
		text += fmt.Sprintf("  %d | %s\n", f.Line, string(line[:min(len(line), maxSourceLineLength)]))
	}
	if f.Fix != "" {
		text += "  Fix: " + f.Fix + "\n"
	}
	return text + "\n"
}

// FormatVerdict returns the status and a one-sentence summary.
func (r Report) FormatVerdict() string {
	app := "This app"
	if r.App != "." && r.App != "" {
		app = r.App
	}
	switch r.Status {
	case Success:
		for _, finding := range r.Findings {
			if finding.Code == Undecided {
				return "success: " + app + " passes the static checks, but see the notes; no event seen yet."
			}
		}
		return "success: " + app + " initializes the SDK; no event seen yet."
	case NeedsAttention:
		return "needs-attention: " + app + " may not send events until the warnings are fixed."
	default:
		return "failed: " + app + " does not initialize the SDK correctly."
	}
}
