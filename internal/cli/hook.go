package cli

import (
	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/guard/claudecode"
)

func newHookCommand(sys *System) *cobra.Command {
	var runFile string
	cmd := &cobra.Command{Use: "hook", Short: "Answer one Claude Code hook event", Hidden: true, Args: cobra.NoArgs}
	addRunFlag(cmd, &runFile)
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		var runConfig config.RunConfig
		if runFile != "" {
			if runConfig, err = config.ReadRunConfig(runFile); err != nil {
				return err
			}
		}
		return claudecode.HandleEvent(sys.In, sys.Out, runConfig)
	}
	return cmd
}
