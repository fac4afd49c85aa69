package yara

import (
	"fmt"
	"strconv"
	"strings"
)

const maxNesting = 32

// cursor reads source text. It keeps the first error and then reads as if at the end, so every loop stops.
type cursor struct {
	text       string
	pos, depth int
	err        error
}

func (c *cursor) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("line %d: %s", 1+strings.Count(c.text[:c.pos], "\n"), fmt.Sprintf(format, args...))
	}
	c.pos = len(c.text)
}

// enterNesting bounds recursion. Defer the returned function.
func (c *cursor) enterNesting() func() {
	if c.depth++; c.depth > maxNesting {
		c.fail("nesting exceeds %d levels", maxNesting)
	}
	return func() { c.depth-- }
}

func (c *cursor) hasInput() bool { return c.pos < len(c.text) }

func (c *cursor) hasPrefix(prefix string) bool { return strings.HasPrefix(c.text[c.pos:], prefix) }

func (c *cursor) consume(prefix string) bool {
	found := c.hasPrefix(prefix)
	if found {
		c.pos += len(prefix)
	}
	return found
}

func (c *cursor) require(prefix string) {
	if !c.consume(prefix) {
		c.fail("expected %s", prefix)
	}
}

// consumeAny consumes the longest prefix of bytes in members.
func (c *cursor) consumeAny(members string) string {
	start := c.pos
	for c.hasInput() && strings.IndexByte(members, c.text[c.pos]) >= 0 {
		c.pos++
	}
	return c.text[start:c.pos]
}

func (c *cursor) parseNumber() int {
	number, err := strconv.ParseInt(c.consumeAny(digits), 10, 16)
	if err != nil {
		c.fail("expected an integer below 32768")
	}
	return int(number)
}

// parseByte reads one byte of a string. A backslash may precede n, r, t, xNN or a byte in escapable.
func (c *cursor) parseByte(escapable string) byte {
	backslash := c.consume(`\`)
	if !c.hasInput() || c.text[c.pos] < ' ' || c.text[c.pos] > '~' {
		c.fail(`a string may contain only printable ASCII; write other bytes as \xNN`)
		return 0
	}
	b := c.text[c.pos]
	c.pos++
	switch control := strings.IndexByte("nrt", b); {
	case !backslash || strings.IndexByte(escapable, b) >= 0:
		return b
	case control >= 0:
		return "\n\r\t"[control]
	case b == 'x' && c.pos+2 <= len(c.text):
		if value, err := strconv.ParseUint(c.text[c.pos:c.pos+2], 16, 8); err == nil {
			c.pos += 2
			return byte(value)
		}
	}
	c.fail(`the escape \%c is not supported`, b)
	return 0
}
