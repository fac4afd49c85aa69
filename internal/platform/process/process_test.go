//go:build unix

package process

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/pkg/security/redact"
)

// treeScript starts a grandchild that ignores SIGTERM. Every process of the tree inherits stdout,
// so the reader gets EOF exactly when all of them have exited.
const treeScript = `(trap '' TERM; echo ready; exec sleep 600) & `

func openPipe(t *testing.T) (*bufio.Reader, *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close() })
	_ = reader.SetReadDeadline(time.Now().Add(time.Minute))
	return bufio.NewReader(reader), writer
}

func assertTreeExits(t *testing.T, output io.Reader) {
	t.Helper()
	if _, err := io.ReadAll(output); err != nil {
		t.Fatalf("a process of the tree is still running: %v", err)
	}
}

func TestWaitKillsTheWholeTree(t *testing.T) {
	for name, scriptEnd := range map[string]string{"after an exit": "exit 0", "after a cancellation": "wait"} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			output, writer := openPipe(t)
			cmd := NewCommand(ctx, t.TempDir(), "sh", "-c", treeScript+scriptEnd)
			cmd.Stdout = writer
			if err := Start(cmd); err != nil {
				t.Fatal(err)
			}
			writer.Close()
			_, _ = output.ReadString('\n')
			isCancelled := scriptEnd == "wait"
			if isCancelled {
				cancel()
			}
			if err := Wait(cmd); (err != nil) != isCancelled {
				t.Errorf("Wait returned %v", err)
			}
			assertTreeExits(t, output)
		})
	}
}

func TestTreeAndTempDirAreRemovedAfterSIGKILL(t *testing.T) {
	const parentVariable = "PROCESS_TEST_PARENT"
	if os.Getenv(parentVariable) != "" {
		dir, _ := os.MkdirTemp("", "wizard test $x-")
		RemoveOnExit(dir)
		fmt.Println(dir)
		cmd := NewCommand(t.Context(), dir, "sh", "-c", "touch file; "+treeScript+"wait")
		cmd.Stdout = os.Stdout
		t.Fatal(Run(cmd))
	}
	output, writer := openPipe(t)
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env, parent.Stdout = append(os.Environ(), parentVariable+"=1", "TMPDIR="+t.TempDir()), writer
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	writer.Close()
	dir, _ := output.ReadString('\n')
	dir = strings.TrimSpace(dir)
	_, _ = output.ReadString('\n')
	if _, err := os.Stat(dir + "/file"); err != nil {
		t.Error(err)
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	assertTreeExits(t, output)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(dir); err != nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("%s was not removed", dir)
		}
	}
}

func TestRunReturnsTheStartError(t *testing.T) {
	if err := Run(NewCommand(t.Context(), t.TempDir(), "no-such-program")); err == nil || !strings.Contains(err.Error(), "no-such-program") {
		t.Errorf("Run returned %v", err)
	}
}

func TestOutputSplitsLinesAndRedactsOnlyWhatIsShown(t *testing.T) {
	var redactor redact.Redactor
	redactor.AddProjectValues("database-password")
	output := NewOutput(redact.NewContext(t.Context(), &redactor))
	var shownLines []string
	output.OnLine = func(line string) { shownLines = append(shownLines, line) }
	for _, chunk := range []string{"\x1b[32mfirst\x1b[0m\r\n\nusing database-", "password\nlast"} {
		fmt.Fprint(output, chunk)
	}
	if expected := []string{"first", "using database-password", "last"}; !slices.Equal(output.GetLines(), expected) {
		t.Errorf("Lines returned %q, expected %q", output.GetLines(), expected)
	}
	if expected := []string{"first", "using [redacted]"}; !slices.Equal(shownLines, expected) {
		t.Errorf("OnLine received %q, expected %q", shownLines, expected)
	}
	if expected := "\n  using [redacted]\n  last"; output.FormatTail(2) != expected {
		t.Errorf("Tail returned %q, expected %q", output.FormatTail(2), expected)
	}
}
