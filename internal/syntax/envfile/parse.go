package envfile

import (
	"regexp"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

// Parser is the syntax that a loader accepts.
type Parser uint8

// The parsers.
const (
	Dotenv       Parser = iota // dotenv 16 and later
	LegacyDotenv               // dotenv 10 and earlier: no export, inline comment, backtick or multiline value
	Node                       // util.parseEnv and --env-file
)

// Parse lists the assignments in order.
func (p Parser) Parse(text string) []Entry {
	switch p {
	case LegacyDotenv:
		return parseLines(text, getLegacyPattern(), readLegacyValue)
	case Node:
		return parseNode(text)
	default:
		return parseLines(text, getAssignmentPattern(), func(text string, start int) (string, int) {
			end := findValueEnd(text, start)
			return unquote(text[start:end]), end
		})
	}
}

var (
	getAssignmentPattern = textsearch.CompileLazily(`^[ \t]*(?:export[ \t]+)?([\w.-]+)(?:[ \t]*=|:[ \t])[ \t]*`)
	getLegacyPattern     = textsearch.CompileLazily(`^[ \t]*([\w.-]+)[ \t]*=[ \t]*`)
)

// parseLines reads a value after each line prefix that matches pattern, whose first group is the name.
func parseLines(text string, pattern *regexp.Regexp, readValue func(text string, start int) (value string, end int)) []Entry {
	var entries []Entry
	for pos := len(text) - len(strings.TrimPrefix(text, source.BOM)); pos < len(text); pos = findLineEnd(text, pos) + 1 {
		match := pattern.FindStringSubmatchIndex(text[pos:findLineEnd(text, pos)])
		if match == nil {
			continue
		}
		entry := Entry{Name: text[pos+match[2] : pos+match[3]], Pos: pos + match[2], start: pos + match[1]}
		entry.Value, entry.end = readValue(text, entry.start)
		entries = append(entries, entry)
		pos = entry.end
	}
	return entries
}

func readLegacyValue(text string, start int) (string, int) {
	end := findLineEnd(text, start)
	literal := text[start:end]
	if literal == "" || literal[0] != literal[len(literal)-1] || literal[0] != '"' && literal[0] != '\'' {
		return strings.TrimRight(literal, " \t"), end
	}
	value := literal[1:max(1, len(literal)-1)]
	if literal[0] == '"' {
		value = strings.ReplaceAll(value, `\n`, "\n")
	}
	return value, end
}

// parseNode includes the deviations of Node's parser: a BOM is part of the first name, carriage returns are
// removed, and a space after "=" lets the value start on a later line.
func parseNode(text string) []Entry {
	const whitespace = " \t\r\n"
	skipWhitespace := func(pos int) int { return len(text) - len(strings.TrimLeft(text[pos:], whitespace)) }
	findNewline := func(pos int) int {
		line, _, _ := strings.Cut(text[pos:], "\n")
		return pos + len(line)
	}
	var entries []Entry
	for pos := skipWhitespace(0); pos < len(text); pos = skipWhitespace(findNewline(pos)) {
		prefix, rest, isAssignment := strings.Cut(text[pos:findNewline(pos)], "=")
		name := strings.Trim(strings.TrimPrefix(prefix, "export "), whitespace)
		if !isAssignment || name == "" || text[pos] == '#' {
			continue
		}
		entry := Entry{Name: name, Pos: pos + strings.LastIndex(prefix, name), start: pos + len(prefix) + 1}
		if strings.Trim(rest, "\r") != "" {
			entry.start = skipWhitespace(entry.start)
		}
		literal := strings.TrimRight(text[entry.start:findNewline(entry.start)], whitespace)
		entry.Value = literal
		if literal == "" || strings.IndexByte(quotes, literal[0]) < 0 {
			literal, _, _ = strings.Cut(literal, "#")
			literal = strings.TrimRight(literal, whitespace)
			entry.Value = literal
		} else if value, _, isClosed := strings.Cut(text[entry.start+1:], literal[:1]); isClosed {
			if literal, entry.Value = text[entry.start:entry.start+len(value)+2], value; literal[0] == '"' {
				entry.Value = strings.ReplaceAll(value, `\n`, "\n")
			}
		}
		entry.Value, entry.end = strings.ReplaceAll(entry.Value, "\r", ""), entry.start+len(literal)
		entries = append(entries, entry)
		pos = entry.end
	}
	return entries
}

const quotes = "'\"`"

var (
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	escapes    = strings.NewReplacer(`\n`, "\n", `\r`, "\r")
)

func findLineEnd(text string, pos int) int {
	if i := strings.IndexAny(text[pos:], "\r\n"); i >= 0 {
		return pos + i
	}
	return len(text)
}

// findValueEnd accepts a closing quote only when nothing but a comment follows it.
func findValueEnd(text string, start int) int {
	end := -1
	if start < len(text) && strings.IndexByte(quotes, text[start]) >= 0 {
		for i := start + 1; i < len(text); i++ {
			if text[i] != text[start] {
				continue
			}
			if rest := strings.TrimLeft(text[i+1:], " \t"); rest == "" || strings.IndexByte("#\r\n", rest[0]) >= 0 {
				end = i + 1
			}
			if text[i-1] != '\\' {
				break
			}
		}
	}
	if end >= 0 {
		return end
	}
	unquoted, _, _ := strings.Cut(text[start:findLineEnd(text, start)], "#")
	return start + len(strings.TrimRight(unquoted, " \t"))
}

func unquote(raw string) string {
	value := lineBreaks.Replace(raw)
	if len(value) >= 2 && strings.IndexByte(quotes, value[0]) >= 0 && value[len(value)-1] == value[0] {
		value = value[1 : len(value)-1]
	}
	if strings.HasPrefix(raw, `"`) {
		value = escapes.Replace(value)
	}
	return value
}
