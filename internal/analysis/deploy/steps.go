package deploy

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/example/hbwizard/internal/platform/fspath"
)

// quoteArgument quotes text for a POSIX shell.
func quoteArgument(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangPOSIX)
	if err != nil { // POSIX has no escape for a control character
		return "'<path>'"
	}
	return quoted
}

// formatValue returns a shell expression for the value of v in a command that runs in dir, so that no output contains the key.
func formatValue(v variable, dir string) string {
	if v.envFile == "" {
		return `"${` + v.name + `:?}"`
	}
	return `"$(node --env-file=` + quoteArgument(fspath.Rel(dir, v.envFile)) + ` -p process.env.` + v.name + `)"`
}

// formatCommands returns a sentence that ends with a code block of commands to run in dir.
func (b *Build) formatCommands(sentence, dir string, commands ...string) string {
	if dir != b.repo.Dir {
		sentence += " In `" + b.repo.DisplayPath(dir) + "`, run:"
	} else {
		sentence += " Run:"
	}
	return sentence + "\n\n```sh\n" + strings.Join(commands, "\n") + "\n```"
}
