package yara

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/example/hbwizard/internal/textsearch"
)

const reserved = " all and any ascii at base64 base64wide condition contains defined endswith entrypoint false filesize for fullword " +
	"global icontains iendswith iequals import in include istartswith matches meta nocase none not of or private rule " +
	"startswith strings them true wide xor "

// Parse reads rules, and rejects anything outside the subset.
func Parse(source string) (Rules, error) {
	p := &parser{cursor: &cursor{text: source}}
	var rules Rules
	for p.skipTrivia(); p.hasInput(); p.skipTrivia() {
		rule := p.parseRule()
		if slices.ContainsFunc(rules, func(other *Rule) bool { return other.Name == rule.Name }) {
			p.fail("rule %s is defined twice", rule.Name)
		}
		rules = append(rules, rule)
	}
	if p.err != nil {
		return nil, p.err
	}
	return rules, nil
}

type parser struct {
	*cursor
	rule *Rule
	used map[*pattern]bool
}

// skipTrivia consumes whitespace and comments.
func (p *parser) skipTrivia() {
	for p.consumeAny(" \t\r\n"); p.hasPrefix("//") || p.hasPrefix("/*"); p.consumeAny(" \t\r\n") {
		end := "*/"
		if p.hasPrefix("//") {
			end = "\n"
		}
		_, rest, closed := strings.Cut(p.text[p.pos+2:], end)
		if !closed && end != "\n" {
			p.fail("a comment is not closed")
		}
		p.pos = len(p.text) - len(rest)
	}
}

// accept consumes token if it is the next punctuation mark or identifier.
func (p *parser) accept(token string) bool {
	p.skipTrivia()
	start := p.pos
	if word := p.consumeAny(wordBytes); word == token || word == "" && p.consume(token) {
		return true
	}
	p.pos = start
	return false
}

func (p *parser) expect(tokens ...string) {
	for _, token := range tokens {
		if !p.accept(token) {
			p.fail("expected %s", token)
		}
	}
}

func (p *parser) peek(prefix string) bool {
	p.skipTrivia()
	return p.hasPrefix(prefix)
}

func (p *parser) parseIdentifier() string {
	p.skipTrivia()
	name := p.consumeAny(wordBytes)
	if name == "" || len(name) > 128 || strings.Contains(digits, name[:1]) || strings.Contains(reserved, " "+name+" ") {
		p.fail("expected a name")
	}
	return name
}

func (p *parser) parseRule() *Rule {
	p.expect("rule")
	p.rule, p.used = &Rule{Name: p.parseIdentifier(), Meta: map[string]string{}}, map[*pattern]bool{}
	if p.expect("{"); p.accept("meta") {
		p.expect(":")
		for more := true; more; more = p.hasInput() && !p.peek("strings") {
			key := p.parseIdentifier()
			p.expect("=")
			p.rule.Meta[key] = p.parseQuoted()
		}
	}
	p.expect("strings", ":")
	for more := true; more; more = p.peek("$") {
		p.rule.patterns = append(p.rule.patterns, p.parsePattern())
	}
	p.expect("condition", ":")
	p.rule.condition = p.parseOr()
	if len(p.used) < len(p.rule.patterns) {
		p.fail("the condition of %s does not reference every string", p.rule.Name)
	}
	p.expect("}")
	return p.rule
}

func (p *parser) parseQuoted() string {
	var text []byte
	for p.expect(`"`); p.hasInput() && !p.hasPrefix(`"`); {
		text = append(text, p.parseByte(`"\`))
	}
	p.require(`"`)
	return string(text)
}

func (p *parser) parsePattern() *pattern {
	p.expect("$")
	result := &pattern{name: "$" + p.consumeAny(wordBytes)}
	if result.name == "$" || slices.ContainsFunc(p.rule.patterns, func(other *pattern) bool { return other.name == result.name }) {
		p.fail("each string requires a unique name")
	}
	if p.expect("="); p.peek("/") {
		result.expression, result.private = p.parseRegexp()
	} else {
		result.expression, result.private = p.parseLiteral()
	}
	if result.minLength == 0 || result.maxLength > MaxMatch {
		p.fail("%s must match between 1 and %d bytes", result.name, MaxMatch)
	}
	result.anchors = textsearch.NewSet(result.selectAnchorKeywords()...)
	result.compiled = sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(result.source) })
	return result
}

func (p *parser) parseModifiers() (nocase, private bool) {
	nocase, private = p.accept("nocase"), p.accept("private")
	return nocase || p.accept("nocase"), private
}

func (p *parser) parseLiteral() (e expression, private bool) {
	text := p.parseQuoted()
	nocase, private := p.parseModifiers()
	parts := make([]expression, len(text))
	for i := range parts {
		parts[i] = newByteExpression(text[i], nocase)
	}
	return concatenate(parts), private
}

// parseRegexp finds the end first, because the flags that follow change what the body means.
func (p *parser) parseRegexp() (e expression, private bool) {
	p.require("/")
	start := p.pos
	for p.hasInput() && !p.hasPrefix("/") {
		if p.consume(`\`); p.hasInput() {
			p.pos++
		}
	}
	body := regexpParser{cursor: &cursor{text: p.text[:p.pos], pos: start}}
	p.require("/")
	hasFoldFlag := p.consume("i")
	body.dotAll = p.consume("s")
	body.nocase, private = p.parseModifiers()
	body.nocase = body.nocase || hasFoldFlag
	if e = body.parseAlternatives(); body.hasInput() {
		body.fail("unmatched closing parenthesis")
	}
	if body.err != nil && p.err == nil {
		p.err, p.pos = body.err, len(p.text)
	}
	return e, private
}

func (p *parser) parseOr() condition {
	terms := []condition{p.parseAnd()}
	for p.accept("or") {
		terms = append(terms, p.parseAnd())
	}
	return newThresholdCondition(1, terms)
}

func (p *parser) parseAnd() condition {
	terms := []condition{p.parseTerm()}
	for p.accept("and") {
		terms = append(terms, p.parseTerm())
	}
	return newThresholdCondition(len(terms), terms)
}

func (p *parser) parseTerm() condition {
	defer p.enterNesting()()
	switch {
	case p.accept("not"):
		inner := p.parseTerm()
		return func(occurs func(*pattern) bool) bool { return !inner(occurs) }
	case p.accept("("):
		inner := p.parseOr()
		p.expect(")")
		return inner
	case p.peek("$"):
		return newThresholdCondition(1, p.parseReference(false))
	case p.accept("any"):
		return newThresholdCondition(1, p.parseStringSet())
	case p.accept("all"):
		set := p.parseStringSet()
		return newThresholdCondition(len(set), set)
	}
	count := p.parseNumber()
	if count == 0 { // its meaning changed between YARA's versions
		p.fail(`write "not any of" for "0 of"`)
	}
	p.skipTrivia()
	return newThresholdCondition(count, p.parseStringSet())
}

func (p *parser) parseStringSet() []condition {
	if p.expect("of"); p.accept("them") {
		return p.lookupStrings("$", true)
	}
	var set []condition
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		set = append(set, p.parseReference(true)...)
	}
	p.expect(")")
	return set
}

func (p *parser) parseReference(inSet bool) []condition {
	p.expect("$")
	name := "$" + p.consumeAny(wordBytes)
	return p.lookupStrings(name, inSet && p.consume("*"))
}

func (p *parser) lookupStrings(name string, isPrefix bool) []condition {
	var set []condition
	for _, candidate := range p.rule.patterns {
		if candidate.name == name || isPrefix && strings.HasPrefix(candidate.name, name) {
			p.used[candidate] = true
			set = append(set, func(occurs func(*pattern) bool) bool { return occurs(candidate) })
		}
	}
	if set == nil {
		p.fail("undefined string %s", name)
	}
	return set
}

func newThresholdCondition(count int, terms []condition) condition {
	return func(occurs func(*pattern) bool) bool {
		trueCount := 0
		for _, term := range terms {
			if term(occurs) {
				trueCount++
			}
		}
		return trueCount >= count
	}
}
