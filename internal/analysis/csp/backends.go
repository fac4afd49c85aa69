package csp

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

var (
	// compileBackendDirective matches CSP_CONNECT_SRC =, "connect-src":, policy.connect_src and connect_src:.
	compileBackendDirective = textsearch.CompileLazily(`(?i)(?:\bCSP_|\.|["']|^[ \t]*|[\n{,][ \t]*)((?:connect|default|script)[-_]src)\b["']?\]?[ \t]*(\+=|=>?|:[ \t\r\n]|)`)
	compileBackendSource    = textsearch.CompileLazily(`"[^"\n]*"|'[^'\n]*'|[:\w.]+(?:[-/:*][\w./*-]*)*`)
	compileTalismanCall     = textsearch.CompileLazily(`\bTalisman\(\s*app\b`)
	compileReportOnly       = textsearch.CompileLazily(`(?i)report_only[ \t]*=[ \t]*true`)
	compileSettingName      = textsearch.CompileLazily(`(?m)^[ \t]*([A-Z_]+|config\.csp\w*)[ \t]*=`)
	compileDevelopmentTest  = textsearch.CompileLazily(`\b(?:if|elsif)[ \t]+(?:Rails\.env\.(?:development|test|local)\?|DEBUG\b)|\bunless[ \t]+Rails\.env\.production\?`)
	// compilePlainList matches a list of strings, symbols and names, with or without brackets.
	compilePlainList = textsearch.CompileLazily(`^\s*[(\[]?\s*(?:(?:[fr]?"[^"\n]*"|[fr]?'[^'\n]*'|[*:]?[\w.]+)\s*(?:,\s*|$|[)\]]\s*$))*[)\]]?\s*$`)
)

// listDjangoSettings lists the production settings of the project in dir, if it contains or serves the app.
func (f Finder) listDjangoSettings(dir string) []string {
	repo, appDir := f.Resolver.Repo, f.Resolver.Dir
	files := slices.DeleteFunc(repo.ListFiles(dir), func(file string) bool {
		relative := file[len(dir):]
		return path.Ext(file) != ".py" || !strings.Contains(relative, "settings") || textsearch.ContainsAny(path.Base(relative), "test", "dev", "local") || strings.Contains(relative, "/test")
	})
	if fspath.Contains(dir, appDir) || slices.ContainsFunc(files, func(file string) bool { return referencesOutput(repo.ReadText(file), appDir) }) {
		return files
	}
	return nil
}

// backendStatement sets one directive in Python or Ruby.
type backendStatement struct {
	directive
	file, text      string // text has no comments
	start           int    // of the statement, or of the dictionary entry
	valueStart, end int
	isEntry         bool
}

// findInBackendSettings reads the settings of Django and Rails. Each statement
// is a policy of its own, because environments often have a branch each.
func findInBackendSettings(file, text string) (policies []Policy) {
	if call := compileTalismanCall().FindStringIndex(blankComments(text)); call != nil && !strings.Contains(text, "content_security_policy") {
		policies = parsePolicies(file, call[0], []fragment{{text: "default-src 'self'"}})
		policies[0].library = "Flask-Talisman"
		return policies
	}
	if text = blankComments(text); !textsearch.ContainsAny(text, "src", "SRC") || compileReportOnly().MatchString(text) {
		return nil
	}
	found := map[string][]backendStatement{}
	for _, match := range compileBackendDirective().FindAllStringSubmatchIndex(text, -1) {
		next := parseBackendStatement(file, text, match)
		earlier := found[next.name.text]
		settings := compileSettingName().FindAllString(text[:match[1]], -1)
		switch isAppend := text[match[4]:match[5]] == "+=" || strings.HasPrefix(text[match[1]:], ".append") || strings.HasPrefix(text[match[1]:], ".extend"); {
		case len(settings) > 0 && strings.Contains(strings.ToLower(settings[len(settings)-1]), "report_only"), isDevelopmentOnly(text, match[2]):
		case len(earlier) > 0 && match[2] < earlier[len(earlier)-1].end: // a read in the value, as in *policy.connect_src
		case isAppend && len(earlier) > 0:
			earlier[len(earlier)-1].sources = append(earlier[len(earlier)-1].sources, next.sources...)
		case len(next.sources) > 0 || match[5] > match[4]:
			found[next.name.text] = append(earlier, next)
		}
	}
	statements, defaults := found[connectSrc], found[defaultSrc]
	if len(statements) == 0 {
		statements = defaults
	}
	scripts := found[scriptSrc]
	if len(statements) == 0 && len(scripts) > 0 {
		return []Policy{{file: file, offset: scripts[0].start, directives: []directive{scripts[0].directive}}}
	}
	for i, next := range statements {
		policy := Policy{file: file, offset: next.start, directives: []directive{next.directive}, listEdits: next.listEdits}
		if next.hasName(connectSrc) && len(defaults) > 0 {
			policy.directives = append(policy.directives, defaults[min(i, len(defaults)-1)].directive)
		}
		if len(scripts) > 0 {
			policy.directives = append(policy.directives, scripts[min(i, len(scripts)-1)].directive)
		}
		policies = append(policies, policy)
	}
	return policies
}

func parseBackendStatement(file, text string, match []int) backendStatement {
	newToken := func(value string, start, end int) token {
		return token{text: value, spelling: text[start:end], fragment: fragment{text[start:end], file, start}, end: end - start}
	}
	operator := text[match[4]:match[5]]
	s := backendStatement{file: file, text: text, valueStart: match[1], isEntry: strings.HasPrefix(operator, ":") || operator == "=>"}
	s.start = strings.LastIndexAny(text[:match[2]], " \t\n{,;") + 1
	s.end = s.valueStart + len(strings.TrimRight(cutStatement(text[s.valueStart:], s.isEntry), " \t\r\n"))
	s.name = newToken(strings.ToLower(text[match[2]:match[3]-len("-src")])+"-src", match[2], match[3])
	value := text[s.valueStart:s.end]
	isWordList := strings.HasPrefix(strings.TrimSpace(value), "%w")
	for i, literal := range compileBackendSource().FindAllStringIndex(value, -1) {
		start, end := s.valueStart+literal[0], s.valueStart+literal[1]
		switch spelling := text[start:end]; {
		case isWordList && i > 0:
			s.sources = append(s.sources, newToken(spelling, start, end))
		case !isWordList:
			s.sources = append(s.sources, newToken(parseBackendSource(spelling), start, end))
		}
	}
	return s
}

// cutStatement returns the text up to the end of the statement, or of the dictionary entry.
func cutStatement(text string, isEntry bool) string {
	depth := 0
	for i, c := range text {
		switch {
		case strings.ContainsRune("([{", c):
			depth++
		case strings.ContainsRune(")]}", c):
			depth--
		}
		if depth < 0 || depth == 0 && (isEntry && c == ',' || c == '\n' && !strings.HasSuffix(strings.TrimSpace(text[:i]), ",")) {
			return text[:i]
		}
	}
	return text
}

// isDevelopmentOnly reports whether the line at offset, or a less indented line that encloses it, tests for the development environment.
func isDevelopmentOnly(text string, offset int) bool {
	rest, _, _ := strings.Cut(text[offset:], "\n")
	indent := len(text)
	for _, line := range slices.Backward(strings.Split(text[:offset+len(rest)], "\n")) {
		if content := strings.TrimLeft(line, " \t"); strings.TrimSpace(content) != "" && len(line)-len(content) < indent {
			if indent = len(line) - len(content); compileDevelopmentTest().MatchString(line) && !strings.Contains(line, " else ") {
				return true
			}
		}
	}
	return false
}

// parseBackendSource assumes that a variable is another host, unless its name suggests the SDK's.
func parseBackendSource(spelling string) string {
	lower, isString := strings.ToLower(spelling), spelling[0] == '"' || spelling[0] == '\''
	switch keyword := strings.Trim(lower[strings.LastIndexByte(lower, '.')+1:], `"':`); {
	case keyword == "self" || keyword == "none" || strings.ReplaceAll(keyword, "_", "-") == "strict-dynamic":
		return "'" + keyword + "'"
	case spelling[0] == ':' && len(spelling) > 1:
		return spelling[1:] + ":"
	case (!isString || !strings.Contains(spelling, ".")) && textsearch.ContainsAny(lower, "ingest", "behavior"):
		return unknownPlaceholder
	case isString && len(spelling) > 2:
		return spelling[1 : len(spelling)-1]
	}
	return "…"
}

// listEdits edits only a plain list. For default-src, it inserts a copy of the statement as connect-src.
func (s backendStatement) listEdits(_ directive, origin string) []candidate {
	value := s.text[s.valueStart:s.end]
	isBracketed := strings.HasSuffix(value, ")") || strings.HasSuffix(value, "]")
	isWordList := strings.HasPrefix(strings.TrimSpace(value), "%w")
	if !isWordList && !compilePlainList().MatchString(value) || !isBracketed && (s.isEntry || path.Ext(s.file) == ".py" && !strings.Contains(value, ",")) {
		return []candidate{}
	}
	item, separator := `"`+origin+`"`, ","
	if strings.Count(s.text, "'") > 2*strings.Count(s.text, `"`) {
		item = "'" + origin + "'"
	}
	if isWordList {
		item, separator = origin, ""
	}
	edit := source.Insert(s.end-1, item)
	for _, last := range s.sources {
		start, end := last.fragment.offset, last.fragment.offset+last.end
		switch {
		case start >= s.end: // from a later += statement
		case isNone(last.text):
			edit = source.Edit{Start: start, End: end, Text: item}
		default:
			edit = source.Insert(end, separator+getSeparator(s.text, start)+item)
		}
	}
	if s.hasName(connectSrc) {
		return []candidate{{s.file, edit}}
	}
	edited := source.Apply(s.text[:s.end], edit)[s.start:]
	edited = strings.Replace(edited, s.name.spelling, strings.NewReplacer("default", "connect", "DEFAULT", "CONNECT").Replace(s.name.spelling), 1)
	if s.isEntry {
		return []candidate{{s.file, source.Insert(s.start, edited+","+getSeparator(s.text, s.start))}}
	}
	if getSeparator(s.text, s.start) == " " {
		return []candidate{}
	}
	return []candidate{{s.file, source.Insert(s.start, edited+getSeparator(s.text, s.start))}}
}

// getSeparator returns a line break and indentation if offset starts its line, else a space.
func getSeparator(text string, offset int) string {
	if before := strings.TrimRight(text[:offset], " \t"); before == "" || strings.HasSuffix(before, "\n") {
		return source.GetLineBreak(text, offset)
	}
	return " "
}
