package sourcemaps

import (
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

// The statement that encloses a debug ID. It is ES5, declares nothing, and cannot throw.
// The SDK reads the bundle's URL from the stack.
const (
	beforeID = `;!function(){try{var g=typeof globalThis!="undefined"?globalThis:self,s=new Error().stack;if(s)(g._debugIds=g._debugIds||{})[s]="`
	afterID  = `"}catch(e){}}();`
)

// injectDebugID returns code that registers id. The statement follows all the code, so no mapping moves.
func injectDebugID(code, id string) string {
	if start := strings.LastIndex(code, beforeID); start >= 0 {
		start += len(beforeID)
		if length := strings.Index(code[start:], afterID); length == len(id) {
			return source.Apply(code, source.Edit{Start: start, End: start + length, Text: id})
		}
	}
	at, _ := findMapComment(code)
	newline := source.DetectNewline(code)
	statement := beforeID + id + afterID + newline
	if at > 0 && code[at-1] != '\n' {
		statement = newline + statement
	}
	return source.Apply(code, source.Insert(at, statement))
}

// closingComment must run to the end of the file with no quote, or it could be part of a string.
var closingComment = textsearch.CompileLazily("^/[/*][#@] sourceMappingURL=([^\r\n'\"`*]*)(?:\\*/)?(?:\\s*//[^\n'\"`]*)*\\s*$")

// findMapComment finds a script's closing sourceMappingURL comment. If there is none, it returns the end of the code.
func findMapComment(code string) (at int, link string) {
	if at = strings.LastIndex(code, "sourceMappingURL=") - len("//# "); at >= 0 {
		if match := closingComment().FindStringSubmatch(code[at:]); match != nil {
			return at, strings.TrimSpace(match[1])
		}
	}
	return len(code), ""
}
