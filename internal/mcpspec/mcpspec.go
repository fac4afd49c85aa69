// Package mcpspec names the MCP server and its tools, for the server and for the code that launches, guards or registers it.
package mcpspec

import "slices"

// ServerName is the name under which hosts register the server.
const ServerName = "human_behavior_wizard"

// ToolPrefix precedes each tool's name in Claude Code.
const ToolPrefix = "mcp__" + ServerName + "__"

// The tools of the install toolset.
const (
	DetectApps              = "detect_apps"
	InstallSDK              = "install_sdk"
	CheckInstall            = "check_install"
	SelectInstallTarget     = "select_install_target"
	DetectPackageManager    = "detect_package_manager"
	AddSDKPackage           = "add_sdk_package"
	InspectInstalledSDK     = "inspect_installed_sdk"
	CheckEnvKeys            = "check_env_keys"
	SetEnvValues            = "set_env_values"
	RunProjectCheck         = "run_project_check"
	WizardAsk               = "wizard_ask"
	ReadSDKContract         = "read_sdk_contract"
	ReadIntegrationManifest = "read_integration_manifest"
	ReadReferenceProject    = "read_reference_project"
	WriteWizardStatus       = "write_wizard_status"
	Authorize               = "authorize"
	ProveInstall            = "prove_install"
	AuditPrivacy            = "audit_privacy"
	UndoInstall             = "undo_install"
	UninstallSDK            = "uninstall_sdk"
	LoadSkillMenu           = "load_skill_menu"
	InstallSkill            = "install_skill"
)

// The tools of the drive toolset.
const (
	OpenApp       = "open_app"
	ReadState     = "read_state"
	PerformAction = "perform_action"
	RenderScreen  = "render_screen"
	RunAgent      = "run_agent"
)

// BeginsEditing reports whether a call to tool ends an agent's read-only phase.
func BeginsEditing(tool string) bool {
	return slices.Contains([]string{SelectInstallTarget, SetEnvValues, AddSDKPackage, InstallSDK}, tool)
}
