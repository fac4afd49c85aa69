package projectcheck

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// Diagnostic is one error of a tool. Warnings are omitted.
type Diagnostic struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Each captures a file, a line and a message.
const (
	tscLine    = `^(.+?)\((\d+),\d+\): error (TS\d+: .*)`
	svelteLine = `^\d+ ERROR "(.+?)" (\d+):\d+ "(.*)"`
	githubLine = `^::error .*?file=([^,]+),line=(\d+).*?::(.*)`
)

func newLineParser(pattern string) func([]string) []Diagnostic {
	return func(lines []string) []Diagnostic {
		var diagnostics []Diagnostic
		expression := regexp.MustCompile(pattern)
		for _, line := range lines {
			if match := expression.FindStringSubmatch(line); match != nil {
				number, _ := strconv.Atoi(match[2])
				diagnostics = append(diagnostics, Diagnostic{match[1], number, match[3]})
			}
		}
		return diagnostics
	}
}

// parseGitHubAnnotations reads GitHub's format, which both Biome and oxlint keep stable.
func parseGitHubAnnotations(lines []string) []Diagnostic {
	diagnostics := newLineParser(githubLine)(lines)
	for i, diagnostic := range diagnostics {
		if message, err := url.PathUnescape(diagnostic.Message); err == nil {
			diagnostics[i].Message = message
		}
		// oxlint repeats the position, which moves when lines are added.
		diagnostics[i].Message = regexp.MustCompile(`^\S+:\d+:\d+: `).ReplaceAllString(diagnostics[i].Message, "")
	}
	return diagnostics
}

func parseESLintReport(lines []string) []Diagnostic {
	var diagnostics []Diagnostic
	for _, line := range lines {
		var files []struct {
			FilePath string
			Messages []struct {
				RuleID, Message string
				Severity, Line  int
			}
		}
		if json.Unmarshal([]byte(line), &files) != nil {
			continue
		}
		for _, file := range files {
			for _, message := range file.Messages {
				if message.Severity == 2 {
					diagnostics = append(diagnostics, Diagnostic{file.FilePath, message.Line, strings.TrimPrefix(message.RuleID+": "+message.Message, ": ")})
				}
			}
		}
	}
	return diagnostics
}
