package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/analysis/framework"
)

// target is the project and app that a command works on.
type target struct{ dir, app string }

func (t *target) addDirFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&t.dir, "install-dir", ".", "the project's `directory`")
}

func (t *target) addFlags(cmd *cobra.Command) {
	t.addDirFlag(cmd)
	cmd.Flags().Func("app", "the app's `root`, relative to the project, when there are several", func(root string) error {
		if t.app != "" && t.app != root {
			return errors.New("this command works on one app; run it once for each")
		}
		t.app = root
		return nil
	})
}

// multiTarget is the project and apps of a command that can work on several.
type multiTarget struct {
	project target
	apps    framework.Selection
}

func (t *multiTarget) addFlags(cmd *cobra.Command, allAppsUsage string) {
	t.project.addDirFlag(cmd)
	cmd.Flags().Func("app", "an app's `root`, relative to the project; can be repeated", func(root string) error {
		if root != "" { // an unset variable in a script selects nothing
			t.apps.Roots = append(t.apps.Roots, root)
		}
		return nil
	})
	cmd.Flags().BoolVar(&t.apps.All, "all-apps", false, allAppsUsage)
}
