package guard

// Operation is a tool call in terms that do not depend on the agent's host.
// A path is absolute, or relative to the guard's working directory.
type Operation interface{ check(*Guard) error }

// ReadFile returns a file's content to the model.
type ReadFile struct {
	Path                 string
	FirstLine, LineCount int  // 1-based; 0 for the start and for all remaining lines
	IsRedacted           bool // the tool applies scan.RedactWithheld, so a credential does not deny the read
}

// WriteFile creates or replaces a file.
type WriteFile struct {
	Path, Content string
	Model         string // the model that issued the call, if known
}

// EditFile replaces OldText in a file. It must occur exactly once, unless ReplaceAll is set.
type EditFile struct {
	Path, OldText, NewText string
	ReplaceAll             bool
	Model                  string // the model that issued the call, if known
}

// ListFiles returns the paths below Dir that match Glob.
type ListFiles struct{ Dir, Glob string }

// Search matches a regular expression against a file, or against the files below a directory.
type Search struct {
	Path, Pattern    string
	Globs            []string // filters; a leading "!" excludes
	ReturnsLines     bool     // as opposed to file names or counts
	ContextLineCount int
	IsRedacted       bool // the tool searches only the result of FilterReadable, after scan.RedactWithheld
}

// RunShell runs a command line in the foreground.
type RunShell struct{ Command string }

// CallMCP calls a tool of an MCP server.
type CallMCP struct{ Server, Tool string }

// Unsupported is a call that no other Operation describes. It is always denied.
type Unsupported struct{ Reason string }
