package mcpspec_test

import (
	"testing"

	"github.com/example/hbwizard/internal/mcpspec"
)

func TestOnlyToolsThatLeadToWritesBeginEditing(t *testing.T) {
	for tool, expected := range map[string]bool{"install_sdk": true, "set_env_values": true, "detect_apps": false, "check_install": false} {
		if mcpspec.BeginsEditing(tool) != expected {
			t.Errorf("BeginsEditing(%s) is not %v", tool, expected)
		}
	}
}
