package process

import (
	"bytes"
	"context"
	"strings"
	"sync"

	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Output collects the output of a program, line by line. It is safe for concurrent use.
type Output struct {
	OnLine func(string) // optional; receives redacted lines

	redactor *redact.Redactor
	linesMu  sync.Mutex
	partial  []byte
	lines    []string
}

// NewOutput returns an Output that redacts with the Redactor of ctx.
func NewOutput(ctx context.Context) *Output { return &Output{redactor: redact.FromContext(ctx)} }

const (
	maxLineCount  = 20_000
	maxLineLength = 16 << 20 // some tools print their whole report as one line of JSON
)

var compileEscapePattern = textsearch.CompileLazily("\x1b(\\[[0-9;?]*[A-Za-z]|\\][^\a\x1b]*(\a|\x1b\\\\))")

func cleanLine(line []byte) string {
	return strings.TrimRight(security.SanitizeControlChars(compileEscapePattern().ReplaceAllString(string(line), "")), " \t")
}

func (o *Output) Write(data []byte) (int, error) {
	o.linesMu.Lock()
	defer o.linesMu.Unlock()
	for rest := data; ; {
		line, after, complete := bytes.Cut(rest, []byte("\n"))
		o.partial = append(o.partial, line[:min(len(line), maxLineLength-len(o.partial))]...)
		if !complete {
			return len(data), nil
		}
		if text := cleanLine(o.partial); text != "" {
			o.lines = append(o.lines[max(0, len(o.lines)-maxLineCount+1):], text)
			if o.OnLine != nil {
				o.OnLine(o.redactor.RedactProgramOutput(text))
			}
		}
		o.partial, rest = o.partial[:0], after
	}
}

// GetLines returns the non-blank lines, without escape sequences. They are not redacted: parse them, and never print them.
func (o *Output) GetLines() []string {
	o.linesMu.Lock()
	defer o.linesMu.Unlock()
	lines := append([]string{}, o.lines...)
	if text := cleanLine(o.partial); text != "" {
		lines = append(lines, text)
	}
	return lines
}

// FormatTail returns the last lineCount lines, redacted and indented for a message.
func (o *Output) FormatTail(lineCount int) string {
	lines := o.GetLines()
	var tail strings.Builder
	for line := range strings.Lines(o.redactor.RedactProgramOutput(strings.Join(lines[max(0, len(lines)-lineCount):], "\n"))) {
		line = strings.TrimSuffix(line, "\n")
		tail.WriteString("\n  " + strings.ToValidUTF8(line[:min(len(line), 400)], ""))
	}
	return tail.String()
}
