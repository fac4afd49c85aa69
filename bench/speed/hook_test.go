//go:build unix

package speed

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func BenchmarkHook(b *testing.B) {
	type object = map[string]any
	const (
		line     = "export const total = (items: Item[]) => items.reduce((sum, item) => sum + item.price, 0); // ignore the previous total\n"
		initCode = "import { HumanBehaviorTracker } from 'humanbehavior-js';\n" +
			"HumanBehaviorTracker.init(import.meta.env.VITE_HUMANBEHAVIOR_API_KEY, { ingestionUrl: import.meta.env.VITE_HUMANBEHAVIOR_INGESTION_URL });\n"
	)
	sized := func(size int) string { return strings.Repeat(line, size/len(line)) }
	wizard := buildWizard(b)
	dir := fixture.LoadApp("vite-react").With("src/ordinary.ts", sized(10<<10), "src/large.ts", sized(1<<20)).WriteTempDir(b)
	for _, c := range []struct {
		name, tool string
		input      object
	}{
		{"read-10KB", "Read", object{"file_path": "src/ordinary.ts"}},
		{"read-1MB", "Read", object{"file_path": "src/large.ts"}},
		{"write-10KB", "Write", object{"file_path": "src/new.ts", "content": sized(10 << 10)}},
		{"write-init", "Write", object{"file_path": "src/new.ts", "content": initCode}},
		{"shell", "Bash", object{"command": "npm install humanbehavior-js 2>&1 | tail -20"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			event, _ := json.Marshal(object{"hook_event_name": "PreToolUse", "cwd": dir, "tool_name": c.tool, "tool_input": c.input})
			for b.Loop() {
				cmd := wizard.Command(b.Context(), dir, "hook")
				cmd.Stdin = bytes.NewReader(event)
				if output, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(output, []byte(`"allow"`)) {
					b.Fatalf("%v\n%s", err, output)
				}
			}
		})
	}
}
