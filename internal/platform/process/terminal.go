package process

import (
	"context"
	"errors"
)

// ErrNeedsTerminal means that a program prompted on the terminal, and no user could answer.
var ErrNeedsTerminal = errors.New("it prompted for input on the terminal, as ssh does for a passphrase or an unknown host, and this run is not interactive")

// ReleaseTerminal stops the wizard's own use of the terminal until restore is called.
type ReleaseTerminal func() (restore func())

type terminalKey struct{}

// WithTerminal returns a context in which RunWithPrompts lets the user answer a program.
func WithTerminal(ctx context.Context, release ReleaseTerminal) context.Context {
	return context.WithValue(ctx, terminalKey{}, release)
}
