package tools

import "github.com/example/hbwizard/internal/mcpspec"

var (
	readsNoProject = effects{isIdempotent: true}
	readsProject   = effects{usesProject: true, isIdempotent: true}
	setsSession    = effects{usesProject: true, modifiesSession: true, isIdempotent: true}
	editsProject   = effects{usesProject: true, modifiesFiles: true, isIdempotent: true}
	runsPrograms   = effects{usesProject: true, modifiesFiles: true, isIdempotent: true, usesNetwork: true}
)

func (s *session) listTools() []tool {
	if s.options.Drive {
		return listDriveTools()
	}
	all := []tool{
		defineTool(mcpspec.DetectApps, "List the project's web apps, best first, with the install brief and the key's reference. Start here.", readsProject, detectApps),
		defineTool(mcpspec.InstallSDK, "Add and initialize the SDK, write its env values and check the result. Idempotent.", runsPrograms, installSDK),
		defineTool(mcpspec.CheckInstall, "Check statically whether the app will send events.", readsProject, checkInstall),
		defineTool(mcpspec.SelectInstallTarget, "Select the default app for later calls, and get its brief.", setsSession, selectInstallTarget),
		defineTool(mcpspec.DetectPackageManager, "Report which package manager the app uses, and why.", readsProject, detectPackageManager),
		defineTool(mcpspec.AddSDKPackage, "Add only the SDK package, with the project's package manager.", runsPrograms, addSDKPackage),
		defineTool(mcpspec.InspectInstalledSDK, "Read the installed SDK's version, exports and signatures.", readsProject, inspectInstalledSDK),
		defineTool(mcpspec.CheckEnvKeys, "Report which variables have a value in an env file. Values are never returned.", readsProject, checkEnvKeys),
		defineTool(mcpspec.SetEnvValues, "Set variables in an env file and preserve the others. A file that gets a secret is added to .gitignore.", editsProject, setEnvValues),
		defineTool(mcpspec.RunProjectCheck, "Run the app's own type check or lint, and return only the errors that the install caused.", runsPrograms, runProjectCheck),
		defineTool(mcpspec.WizardAsk, "Ask the user questions. A sensitive answer comes back as a secret reference.", effects{}, askUser),
		defineTool(mcpspec.ReadSDKContract, "How to initialize and call the SDK, and the mistakes that it does not report.", readsNoProject, readSDKContract),
		defineTool(mcpspec.ReadIntegrationManifest, "A framework's env rules and constraints.", readsNoProject, readIntegrationManifest),
		defineTool(mcpspec.ReadReferenceProject, "A framework's SDK initialization, as a diff on a minimal app.", readsNoProject, readReferenceProject),
		defineTool(mcpspec.WriteWizardStatus, "Report how the install ended. Returns the result of check_install, which is authoritative.", setsSession, writeWizardStatus),
	}
	if s.journalID != "" { // a launched agent must not execute the code that it wrote, or change its own configuration
		return all
	}
	return append(all,
		defineTool(mcpspec.Authorize, "Sign the user in to get the project key. Show them the link, then call again until approved.",
			effects{modifiesSession: true, usesNetwork: true}, authorize),
		defineTool(mcpspec.ProveInstall, "Start the app's dev server, or use appUrl, and watch the SDK send a recording in a real browser.", runsPrograms, proveInstall),
		defineTool(mcpspec.AuditPrivacy, "Crawl the app in a real browser and report the private data that the SDK sends, by page and selector. Returns no private value.", runsPrograms, auditPrivacy),
		defineTool(mcpspec.UndoInstall, "Roll back the wizard's last change. Fails if a file was edited since.", effects{usesProject: true, modifiesFiles: true}, undoInstall),
		defineTool(mcpspec.UninstallSDK, "Remove the SDK from the app and keep later edits. Lists the code that still uses it.", runsPrograms, uninstallSDK),
		defineTool(mcpspec.LoadSkillMenu, "List the skills that can be installed.", readsNoProject, loadSkillMenu),
		defineTool(mcpspec.InstallSkill, "Copy a skill into the project, if the user asks for it.", editsProject, installSkill),
	)
}
