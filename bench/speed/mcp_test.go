//go:build unix

package speed

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

// startServer starts the server and returns a way to make a request, and a way to end it.
func startServer(b *testing.B, dir string, args ...string) (request func(method, params string), stop func()) {
	b.Helper()
	cmd := buildWizard(b).Command(b.Context(), dir, append([]string{"mcp", "serve", "--skip-deps"}, args...)...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	replies := bufio.NewReader(out)
	request = func(method, params string) {
		fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
		if reply, _ := replies.ReadString('\n'); !strings.Contains(reply, `"result"`) || strings.Contains(reply, `"isError":true`) {
			b.Fatal(params, reply)
		}
	}
	request("initialize", `{"protocolVersion":"2025-06-18"}`)
	return request, func() { _ = in.Close(); _ = cmd.Wait() }
}

func BenchmarkSpawnToToolsList(b *testing.B) {
	buildWizard(b)
	for b.Loop() {
		request, stop := startServer(b, tempDir)
		request("tools/list", "{}")
		b.StopTimer()
		stop()
		b.StartTimer()
	}
}

func timeTool(b *testing.B, request func(string, string), name, arguments string) {
	for b.Loop() {
		request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, arguments))
	}
}

// These are the tools whose time could grow with the project.
func BenchmarkProjectTool(b *testing.B) {
	for _, tool := range [][2]string{
		{"detect_apps", "{}"}, {"check_install", "{}"}, {"install_sdk", `{"dryRun":true}`}, {"select_install_target", `{"root":"apps/web"}`},
		{"detect_package_manager", "{}"}, {"add_sdk_package", "{}"}, {"run_project_check", `{"kind":"lint"}`}, {"write_wizard_status", `{"status":"success","summary":""}`},
	} {
		b.Run(tool[0], func(b *testing.B) {
			runOnEachSize(b, func(b *testing.B, dir string) {
				request, stop := startServer(b, dir)
				defer stop()
				timeTool(b, request, tool[0], tool[1])
			})
		})
	}
}

func BenchmarkOtherTool(b *testing.B) {
	dir := fixture.LoadApp("next-app").WriteTempDir(b)
	if err := os.CopyFS(filepath.Join(dir, "node_modules/humanbehavior-js"), os.DirFS(filepath.Join(os.Getenv("WIZARD_TEST_MODULES"), "humanbehavior-js"))); err != nil {
		b.Fatal(err)
	}
	request, stop := startServer(b, dir)
	defer stop()
	for _, tool := range [][2]string{
		{"install_sdk", "{}"}, {"check_env_keys", `{"filePath":".env.local","keys":["A"]}`}, {"set_env_values", `{"filePath":".env.local","values":{"A":"1"}}`},
		{"inspect_installed_sdk", "{}"}, {"read_sdk_contract", "{}"}, {"read_integration_manifest", `{"framework":"react"}`},
		{"read_reference_project", `{"framework":"react"}`}, {"load_skill_menu", "{}"}, {"install_skill", `{"skillId":"install-sdk"}`},
		{"authorize", "{}"}, {"wizard_ask", `{"questions":[{"id":"a","prompt":"?"}]}`},
	} {
		b.Run(tool[0], func(b *testing.B) { timeTool(b, request, tool[0], tool[1]) })
	}
}

func BenchmarkDriveTool(b *testing.B) {
	request, stop := startServer(b, fixture.LoadApp("next-app").WriteTempDir(b), "--toolset", "drive")
	defer stop()
	b.Run("open_app", func(b *testing.B) { timeTool(b, request, "open_app", `{"appDir":"."}`) })
	request("tools/call", `{"name":"perform_action","arguments":{"action":"confirm_setup"}}`)
	for _, name := range []string{"read_state", "render_screen"} {
		b.Run(name, func(b *testing.B) { timeTool(b, request, name, "{}") })
	}
}

// These tools change what the next call finds, so they are timed together.
func BenchmarkToolSequence(b *testing.B) {
	b.Run("install_sdk+undo_install", func(b *testing.B) {
		request, stop := startServer(b, fixture.LoadApp("next-app").WriteTempDir(b))
		defer stop()
		for b.Loop() {
			request("tools/call", `{"name":"install_sdk"}`)
			request("tools/call", `{"name":"undo_install"}`)
		}
	})
	b.Run("uninstall_sdk+undo_install", func(b *testing.B) {
		runOnEachSize(b, func(b *testing.B, dir string) {
			request, stop := startServer(b, dir)
			defer stop()
			for b.Loop() {
				request("tools/call", `{"name":"uninstall_sdk"}`)
				request("tools/call", `{"name":"undo_install"}`)
			}
		})
	})
	b.Run("open_app+perform_action+run_agent", func(b *testing.B) {
		request, stop := startServer(b, fixture.LoadApp("next-app").WriteTempDir(b), "--toolset", "drive")
		defer stop()
		for b.Loop() {
			request("tools/call", `{"name":"open_app","arguments":{"appDir":".","scratch":true}}`)
			request("tools/call", `{"name":"perform_action","arguments":{"action":"confirm_setup"}}`)
			request("tools/call", `{"name":"run_agent"}`)
		}
	})
}
