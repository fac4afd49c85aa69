package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/sourcemaps"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func newSourceMapsCommand(sys *System) *cobra.Command {
	var where target
	var options sourcemaps.Options
	cmd := &cobra.Command{
		Use: "upload-sourcemaps [directory]", Short: "Give a build's bundles debug IDs, and upload their source maps", Args: cobra.MaximumNArgs(1),
		Example: "  HB_API_KEY=… wizard upload-sourcemaps dist\n  wizard upload-sourcemaps dist --no-inject --release 1.4.0",
	}
	where.addDirFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.Key, "api-key", "", "the project `key` (or set HB_API_KEY, which other users cannot see)")
	flags.StringVar(&options.Release, "release", "", "the release's `name` (or set HB_RELEASE)")
	flags.StringVar(&options.Dist, "dist", "", "the `name` of this build of the release (or set HB_DIST)")
	flags.StringVar(&options.Commit, "commit", "", "the commit's `hash` (or set HB_COMMIT_SHA; by default git's HEAD)")
	flags.StringVar(&options.URL, "url", "", "the ingestion `URL` (or set HB_INGESTION_URL)")
	flags.BoolVar(&options.NoInject, "no-inject", false, "change no file, and match the maps by --release")
	sys.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir := where.dir
		if len(args) > 0 {
			dir = fspath.Join(dir, args[0])
		}
		if err := completeUploadOptions(&options, sys.env); err != nil {
			return err
		}
		return uploadSourceMaps(cmd.Context(), sys, dir, options)
	}
	return cmd
}

// completeUploadOptions applies the environment's defaults, and validates the result.
func completeUploadOptions(options *sourcemaps.Options, env config.Environment) error {
	for option, defaultValue := range map[*string]string{
		&options.Key: env.Upload.APIKey, &options.Release: env.Upload.Release, &options.Dist: env.Upload.Dist,
		&options.Commit: env.Upload.Commit, &options.URL: env.IngestionURL,
	} {
		*option = strings.TrimSpace(cmp.Or(*option, defaultValue))
	}
	if options.Key == "" {
		return errors.New("there is no project key; set HB_API_KEY or pass --api-key")
	}
	if options.NoInject && options.Release == "" {
		return errors.New("with --no-inject, maps are matched by release; pass --release or set HB_RELEASE")
	}
	settings, err := config.NewSettings(options.Key, options.URL, false)
	options.URL = settings.URL
	return err
}

func uploadSourceMaps(ctx context.Context, sys *System, dir string, options sourcemaps.Options) error {
	if sys.Interactive {
		options.OnProgress = sys.drawProgressBar
	}
	results, err := sourcemaps.Upload(ctx, dir, options)
	if err != nil {
		return err
	}
	var text strings.Builder
	status, uploaded := finding.Success, 0
	for _, result := range results {
		if result.Error != "" {
			status = finding.Failed
			fmt.Fprintf(&text, "  failed  %s: %s\n", result.File, result.Error)
		} else {
			uploaded++
		}
		if result.Note != "" {
			fmt.Fprintf(&text, "  note    %s: %s\n", result.File, result.Note)
		}
	}
	fmt.Fprintf(&text, "Uploaded %d of %d source maps.\n", uploaded, len(results))
	if status == finding.Failed {
		text.WriteString("It is safe to run this again.\n")
	}
	return sys.writeResult(sourceMapsDocument{status, uploaded, results}, text.String(), status)
}

// drawProgressBar redraws one line of the terminal.
func (s *System) drawProgressBar(done, total int) {
	const width = 24
	filled := width * done / total
	fmt.Fprintf(s.Err, "\r  %s%s %d/%d", strings.Repeat("█", filled), strings.Repeat("░", width-filled), done, total)
	if done == total {
		fmt.Fprintln(s.Err)
	}
}
