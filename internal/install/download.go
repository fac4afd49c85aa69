package install

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/client/npmregistry"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/manifests"
)

// sdkCopyFormat makes a module of the SDK's UMD build, whose global lacks a class that the scrubber needs.
// Its comments keep the project's linters off the file.
const sdkCopyFormat = `// @ts-nocheck
/* eslint-disable */
// %s of %s@%s, under that package's license.
const exports = {};
const module = {};
// prettier-ignore
%s
const { HumanBehaviorAPI: API, HumanBehaviorTracker: Tracker } = exports;
export { API as HumanBehaviorAPI, Tracker as HumanBehaviorTracker };
`

// downloadSDKCopies returns changes with the content of each new copy of the SDK.
func downloadSDKCopies(ctx context.Context, repo *project.Repo, changes []changeset.Change) ([]changeset.Change, error) {
	changes, sdk, code := slices.Clone(changes), manifests.GetSDKs()["browser"], ""
	for i, change := range changes {
		if !change.New || path.Base(change.Path) != framework.SDKCopy {
			continue
		}
		if code == "" {
			file := npmregistry.File{Package: sdk.Name(), Version: sdk.Packages[0].Range, Path: sdk.Standalone.Path, Integrity: sdk.Standalone.Integrity}
			content, err := npmregistry.LoadConfig(repo.ListAncestorDirs(path.Dir(change.Path)), os.Getenv).Download(ctx, file)
			if err != nil {
				return nil, EnvironmentError{fmt.Errorf("%w.\nNothing was changed. Check the registry in your .npmrc and run the wizard again, or pass --skip-deps", err)}
			}
			// Django's collectstatic fails on a reference to an absent source map.
			content, _, _ = strings.Cut(content, "\n//# sourceMappingURL=")
			code = fmt.Sprintf(sdkCopyFormat, file.Path, file.Package, file.Version, content)
		}
		changes[i].After = code
	}
	return changes, nil
}
