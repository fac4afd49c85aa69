//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

// TestPackageManagerPrompt runs the wizard on a pseudo-terminal from socat, with an npm that reads from /dev/tty.
func TestPackageManagerPrompt(t *testing.T) {
	for name, test := range map[string]struct{ terminalType, redirection, expected string }{
		"plain output":    {"dumb", "", "success"},
		"terminal UI":     {"xterm", "", "success"},
		"not interactive": {"xterm", "</dev/null", "prompted for input on the terminal"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			binDir := fixture.Project{}.With(
				"npm", "#!/bin/sh\nprintf 'Passphrase: ' >/dev/tty; read answer </dev/tty; [ \"$answer\" = typed ] || exit 1\n"+fixture.AddsPackageScript,
				"start", "#!/bin/sh\nstty cols 200 rows 50; "+wizard.Path+" --yes "+test.redirection).WriteTempDir(t)
			runProgram(t, binDir, "chmod", "+x", "npm", "start")
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, "socat", "STDIO", "EXEC:"+binDir+"/start,pty,setsid,ctty,stderr")
			cmd.Dir, cmd.Env = fixture.LoadApp("vite-react").WriteTempDir(t), newIsolatedWizard(t, "TERM="+test.terminalType, "PATH="+binDir+":"+os.Getenv("PATH")).Env
			stdin, inErr := cmd.StdinPipe()
			stdout, outErr := cmd.StdoutPipe()
			fixture.RequireNoError(t, errors.Join(inErr, outErr, cmd.Start()))
			var screen []byte
			for reader := bufio.NewReader(stdout); ; {
				chunk, err := reader.ReadBytes(':')
				if screen = append(screen, chunk...); err != nil {
					break
				} else if bytes.HasSuffix(chunk, []byte("Passphrase:")) {
					time.AfterFunc(2*time.Second, func() { fmt.Fprintln(stdin, "typed") }) // until the UI is suspended, it would read the answer
				}
			}
			_ = cmd.Wait() // the screen has the result
			fixture.AssertContains(t, string(screen), test.expected)
		})
	}
}
