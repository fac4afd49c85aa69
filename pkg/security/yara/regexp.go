package yara

import (
	"slices"
	"strconv"
	"strings"
)

// MaxMatch is the longest match that a string may allow. Above it, YARA's versions and Go's regexp differ.
const MaxMatch = 1000

// toExpression is a regular expression in Go's syntax, and the properties of its matches.
type expression struct {
	source               string
	minLength, maxLength int
	requiredKeywords     []keywords // every match contains one keyword of each set
	literal              string     // in lower case, when it matches one byte in either case
}

// keywords are literals in lower case.
type keywords []string

// selectAnchorKeywords returns the set whose shortest keyword is longest, which is the most selective.
func (e expression) selectAnchorKeywords() keywords {
	var best keywords
	length := 0
	for _, set := range e.requiredKeywords {
		if minLength := len(slices.MinFunc(set, func(a, b string) int { return len(a) - len(b) })); minLength > length {
			best, length = set, minLength
		}
	}
	return best
}

func concatenate(parts []expression) expression {
	var combined expression
	var source, word strings.Builder
	for _, part := range append(parts, expression{}) { // the empty part ends the last word
		source.WriteString(part.source)
		combined.minLength, combined.maxLength = combined.minLength+part.minLength, combined.maxLength+part.maxLength
		combined.requiredKeywords = append(combined.requiredKeywords, part.requiredKeywords...)
		if word.WriteString(part.literal); part.literal == "" && word.Len() > 0 {
			combined.requiredKeywords = append(combined.requiredKeywords, keywords{word.String()})
			word.Reset()
		}
	}
	combined.source = source.String()
	return combined
}

func alternate(branches []expression) expression {
	if len(branches) == 1 {
		return branches[0]
	}
	combined, hasKeywords := expression{minLength: MaxMatch}, true
	var sources []string
	var union keywords
	for _, branch := range branches {
		best := branch.selectAnchorKeywords()
		sources, union, hasKeywords = append(sources, branch.source), append(union, best...), hasKeywords && best != nil
		combined.minLength, combined.maxLength = min(combined.minLength, branch.minLength), max(combined.maxLength, branch.maxLength)
	}
	if combined.source = "(?:" + strings.Join(sources, "|") + ")"; hasKeywords {
		combined.requiredKeywords = []keywords{union}
	}
	return combined
}

// regexpParser reads the text between a regular expression's slashes.
type regexpParser struct {
	*cursor
	nocase, dotAll bool
}

func (p regexpParser) parseAlternatives() expression {
	defer p.enterNesting()()
	var branches []expression
	parts := make([]expression, 0, 32) // reused, because the hook parses the rules on every tool call
	for more := true; more; more = p.consume("|") {
		parts = parts[:0]
		for p.hasInput() && !p.hasPrefix("|") && !p.hasPrefix(")") {
			parts = append(parts, p.parseRepeat(p.parseAtom()))
		}
		if len(parts) == 0 {
			p.fail("an alternative is empty")
		}
		branches = append(branches, concatenate(parts))
	}
	return alternate(branches)
}

func (p regexpParser) parseAtom() expression {
	switch {
	case p.consume("("):
		group := p.parseAlternatives()
		p.require(")")
		return group
	case p.consume(`\b`):
		return expression{source: `\b`}
	case p.consume("["):
		return p.parseClass().toExpression()
	case p.consume("."):
		if p.dotAll {
			return byteSet{}.invert().toExpression()
		}
		return newByteSet("\n").invert().toExpression()
	case strings.IndexByte("*+?{}^$]", p.text[p.pos]) >= 0:
		p.fail("%q is not supported here; bound each repeat, and escape a literal", p.text[p.pos])
	}
	if set, ok := p.parseShorthand(); ok {
		return set.toExpression()
	}
	return newByteExpression(p.parseCharacter(), p.nocase)
}

func (p regexpParser) parseRepeat(e expression) expression {
	minCount, maxCount := 0, 1
	switch {
	case p.consume("?"):
	case p.consume("{"):
		if !p.hasPrefix(",") {
			minCount = p.parseNumber()
		}
		if maxCount = minCount; p.consume(",") {
			maxCount = p.parseNumber()
		}
		p.require("}")
	default:
		return e
	}
	if maxCount == 0 || minCount > maxCount || e.minLength == 0 || maxCount > MaxMatch || e.maxLength*maxCount > MaxMatch {
		p.fail("a repeat must match between 1 and %d bytes", MaxMatch)
	}
	combined := expression{
		source:    "(?:" + e.source + "){" + strconv.Itoa(minCount) + "," + strconv.Itoa(maxCount) + "}",
		minLength: e.minLength * minCount, maxLength: e.maxLength * maxCount,
	}
	if minCount > 0 {
		combined.requiredKeywords = e.requiredKeywords
	}
	return combined
}

func (p regexpParser) parseClass() byteSet {
	var set byteSet
	negated := p.consume("^")
	for first := true; p.hasInput() && (first || !p.hasPrefix("]")); first = false {
		if p.hasPrefix("]") || p.hasPrefix("-") && !first && !p.hasPrefix("-]") {
			p.fail("escape ] and - in a class")
		}
		if shorthand, ok := p.parseShorthand(); ok {
			set = set.union(shorthand)
			continue
		}
		low := p.parseCharacter()
		high := low
		if !p.hasPrefix("-]") && p.consume("-") {
			high = p.parseCharacter()
		}
		if high < low {
			p.fail("a range ends below its start")
		}
		set.add(low, high)
	}
	if p.require("]"); p.nocase {
		set = set.foldCase()
	}
	if negated {
		return set.invert()
	}
	return set
}

var shorthands = []struct{ name, inverse, members string }{
	{`\d`, `\D`, digits}, {`\s`, `\S`, whitespace}, {`\w`, `\W`, wordBytes},
}

func (p regexpParser) parseShorthand() (byteSet, bool) {
	for _, shorthand := range shorthands {
		if p.consume(shorthand.name) {
			return newByteSet(shorthand.members), true
		} else if p.consume(shorthand.inverse) {
			return newByteSet(shorthand.members).invert(), true
		}
	}
	return byteSet{}, false
}

func (p regexpParser) parseCharacter() byte { return p.parseByte("!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~") }
