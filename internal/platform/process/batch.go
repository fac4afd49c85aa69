package process

import (
	"fmt"
	"path/filepath"
	"strings"
)

// buildBatchCommandLine returns the command line that runs a .cmd shim, such as npm on Windows.
// cmd.exe would otherwise drop the ^ of a version range, and parse an & in a file name as a command separator.
func buildBatchCommandLine(argv []string) (string, error) {
	quoted := make([]string, len(argv))
	for i, argument := range argv {
		if strings.ContainsAny(argument, "\"%\r\n") { // cmd.exe interprets these inside quotes too
			return "", fmt.Errorf("argument %q cannot be passed safely to %s; rename it without quotes or percent signs", argument, filepath.Base(argv[0]))
		}
		// Backslashes before the closing quote would escape it.
		quoted[i] = `"` + argument + argument[len(strings.TrimRight(argument, `\`)):] + `"`
	}
	return `cmd.exe /d /v:off /s /c "` + strings.Join(quoted, " ") + `"`, nil
}
