package process

import "testing"

func TestBatchCommandLinePreservesEachArgument(t *testing.T) {
	line, err := buildBatchCommandLine([]string{`C:\Program Files\npm.cmd`, "sdk@^1.0.0", "a&b.ts", "", `dir\`})
	if expected := `cmd.exe /d /v:off /s /c ""C:\Program Files\npm.cmd" "sdk@^1.0.0" "a&b.ts" "" "dir\\""`; line != expected || err != nil {
		t.Errorf("got %s, %v\nexpected %s", line, err, expected)
	}
	for _, argument := range []string{"%PATH%", `a"b`, "a\nb"} {
		if _, err := buildBatchCommandLine([]string{"npm.cmd", argument}); err == nil {
			t.Errorf("%q was accepted", argument)
		}
	}
}
