package source

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ije/esbuild-internal/config"
	"github.com/ije/esbuild-internal/js_lexer"
	"github.com/ije/esbuild-internal/js_parser"
	"github.com/ije/esbuild-internal/logger"
)

// The parser recurses, and a stack overflow cannot be recovered, so its input is limited.
const (
	MaxSize    = 1 << 20
	MaxNesting = 10_000
)

// SyntaxError is the first parse error in a file.
type SyntaxError struct {
	Line    int
	Message string
	// Unsupported is set when the file may be valid but exceeds MaxSize or MaxNesting, or uses Flow.
	Unsupported bool
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// IsCode reports whether Parse reads the file as a module, a component or a page.
func IsCode(name string) bool {
	switch path.Ext(name) {
	case ".ts", ".mts", ".cts":
		return !strings.HasSuffix(strings.TrimSuffix(name, path.Ext(name)), ".d")
	case ".js", ".jsx", ".mjs", ".cjs", ".tsx":
		return true
	}
	return IsMarkup(name)
}

// FilterCode returns those of names for which IsCode is true.
func FilterCode(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !IsCode(name) })
}

// IsTypeScript reports whether the file is a TypeScript module.
func IsTypeScript(name string) bool {
	return strings.HasSuffix(name, "ts") || strings.HasSuffix(name, ".tsx")
}

// Parse reads text in the language that the file's name implies. A failure is a *SyntaxError.
func Parse(name, text string) (*File, error) {
	if len(text) > MaxSize {
		return nil, &SyntaxError{Line: 1, Message: "the file is larger than 1 MiB", Unsupported: true}
	}
	switch extension := path.Ext(name); {
	case IsMarkup(name):
		return parseMarkup(name, text)
	case extension == ".json":
		return parseJSON(name, text)
	default:
		return parseModule(name, text, text, extension)
	}
}

// parseModule parses code, which is text with everything but the script blanked out.
func parseModule(name, text, code, extension string) (*File, error) {
	if err := CheckNesting(code); err != nil {
		return nil, err
	}
	options := config.Options{Mode: config.ModePassThrough}
	options.TS.Parse = IsTypeScript(extension)
	options.TS.Config.VerbatimModuleSyntax = config.True // keep unused imports: templates use them
	options.JSX.Parse = !options.TS.Parse || extension == ".tsx"
	options.JSX.Preserve = true
	log := logger.NewDeferLog(logger.DeferLogNoVerboseOrDebug, nil)
	tree, ok := js_parser.Parse(log, logger.Source{Contents: code}, js_parser.OptionsFromConfig(&options))
	// A component's script violates rules of plain modules, such as a top-level return in Astro.
	if err := getFirstError(log); err != nil && (!ok || !IsMarkup(name)) {
		err.Unsupported = strings.Contains(code, "@flow")
		return nil, err
	}
	return lowerModule(name, text, &tree), nil
}

func parseJSON(name, text string) (*File, error) {
	if err := CheckNesting(text); err != nil {
		return nil, err
	}
	log := logger.NewDeferLog(logger.DeferLogNoVerboseOrDebug, nil)
	value, _ := js_parser.ParseJSON(log, logger.Source{Contents: text}, js_parser.JSONOptions{Flavor: js_lexer.TSConfigJSON})
	if err := getFirstError(log); err != nil {
		return nil, err
	}
	symbol := &Symbol{Name: "default"}
	declare := &Node{Kind: Declare, Children: []*Node{{Kind: Ident, Symbol: symbol}, new(lowering).lowerExpression(value)}}
	return &File{Path: name, Text: text, Body: []*Node{declare}, Exports: map[string]*Symbol{"default": symbol}}, nil
}

// GetJSONValue returns the value of a JSON file.
func (f *File) GetJSONValue() *Node { return f.Body[0].Children[1] }

func getFirstError(log logger.Log) *SyntaxError {
	for _, message := range log.Done() {
		// Decorators are parsed as standard ones so that they stay in the tree; Angular's are legacy.
		if message.Kind != logger.Error || strings.Contains(message.Data.Text, "ecorator") {
			continue
		}
		err := &SyntaxError{Line: 1, Message: message.Data.Text}
		if at := message.Data.Location; at != nil {
			err.Line = at.Line
		}
		return err
	}
	return nil
}

// CheckNesting bounds the parser's depth from above: open brackets, plus the
// words and operators seen since the last separator at each level.
func CheckNesting(code string) error {
	var outerDepths []int
	base, depth := 0, 0
	for i := 0; i < len(code); i++ {
		switch c := code[i]; {
		case c == '(' || c == '[' || c == '{':
			outerDepths = append(outerDepths, base)
			depth++
			base = depth
		case (c == ')' || c == ']' || c == '}') && len(outerDepths) > 0:
			depth, base, outerDepths = base-1, outerDepths[len(outerDepths)-1], outerDepths[:len(outerDepths)-1]
			if c == '}' {
				depth = base
			}
		case c == ',' || c == ';':
			depth = base
		case c == '"' || c == '\'':
			if end := strings.IndexAny(code[i+1:], string(c)+"\n"); end >= 0 {
				i += end + 1
			}
		case c > ' ' && c < 0x80 && (i == 0 || !isIdentifierByte(c) || !isIdentifierByte(code[i-1])):
			depth++
		}
		if depth > MaxNesting {
			return &SyntaxError{Line: GetLineNumber(code, i), Message: fmt.Sprintf("the code nests deeper than %d levels", MaxNesting), Unsupported: true}
		}
	}
	return nil
}

func isIdentifierByte(c byte) bool {
	return c == '_' || c == '$' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}
