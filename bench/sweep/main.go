// Command sweep runs detect, install, check, uninstall and undo on temporary copies of
// repositories. It runs none of their code and no package manager.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/manifests"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: sweep DIR...")
	}
	if err := sweepRepository(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func sweepRepository(ctx context.Context, repositories []string) error {
	scratch, err := os.MkdirTemp("", "wizard-sweep-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	wizard, err := fixture.Build(ctx, scratch)
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, repository := range repositories {
		dir := filepath.Join(scratch, "copy")
		if output, err := exec.CommandContext(ctx, "cp", "-RP", filepath.Clean(repository)+"/.", dir).CombinedOutput(); err != nil {
			return fmt.Errorf("copying %s: %w\n%s", repository, err, output)
		}
		apps := wizard.JSON(ctx, dir, "detect").Apps
		if len(apps) == 0 {
			fmt.Printf("%s\t-\t-\tno app\n", filepath.Base(repository))
		}
		for _, app := range apps {
			started := time.Now()
			outcome, detail := tryApp(ctx, wizard, dir, app.Root)
			counts[outcome]++
			fmt.Printf("%s\t%s\t%s\t%s\t%s\t%s\n", filepath.Base(repository), app.Root, app.Integration, outcome, time.Since(started).Round(time.Millisecond), detail)
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	fmt.Printf("%d installed, %d need attention, %d declined, %d faults\n", counts["installed"], counts["attention"], counts["declined"], counts["FAULT"])
	if counts["FAULT"] > 0 {
		return fmt.Errorf("%d faults", counts["FAULT"])
	}
	return nil
}

func tryApp(ctx context.Context, wizard fixture.Wizard, dir, root string) (outcome, detail string) {
	before, err := fixture.TakeSnapshot(dir)
	if err != nil {
		return "FAULT", err.Error()
	}
	// The real origin, so that policies are edited. Nothing here makes a request.
	install := []string{"--yes", "--agent", "builtin", "--skip-deps", "--app", root, "--ingestion-url", manifests.GetEnv().IngestionURL}
	first := wizard.JSON(ctx, dir, install...)
	outcome, detail = map[string]string{"success": "installed", "needs-attention": "attention"}[first.Status], first.FormatFirstProblem()
	if len(first.Changed) == 0 && len(first.Findings) > 0 {
		outcome = cmp.Or(outcome, "declined")
	}
	if len(first.Changed) > 0 {
		if check := wizard.JSON(ctx, dir, "check", "--no-project-checks", "--app", root); check.Status != first.Status {
			outcome, detail = "", "check disagrees: "+check.FormatFirstProblem()
		}
		if second := wizard.JSON(ctx, dir, install...); len(second.Changed) > 0 {
			outcome, detail = "", fmt.Sprint("a second run changed ", second.Changed)
		}
		removal := wizard.JSON(ctx, dir, "uninstall", "--yes", "--skip-deps", "--app", root)
		if remaining := listDifferences(before, dir); removal.Status != "success" || len(remaining) > 0 {
			outcome, detail = "", fmt.Sprint("the uninstall left ", remaining, " ", removal.FormatFirstProblem())
		}
		for range 2 {
			wizard.JSON(ctx, dir, "undo", "--yes")
		}
	}
	if after, err := fixture.TakeSnapshot(dir); err != nil || !maps.Equal(before, after) {
		outcome, detail = "", "the repository is not as it was"
	}
	return cmp.Or(outcome, "FAULT"), detail
}

// listDifferences lists the files of dir that differ from a snapshot, except .gitignore, whose new rules an uninstall keeps.
func listDifferences(before map[string]string, dir string) []string {
	after, _ := fixture.TakeSnapshot(dir) // an error makes the files differ
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))))))
	return slices.DeleteFunc(names, func(name string) bool { return before[name] == after[name] || filepath.Base(name) == ".gitignore" })
}
