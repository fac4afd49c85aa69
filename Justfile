set positional-arguments

# The tests that need only Go and git
test:
    go test ./...

# Build wizard and wizard-mcp into bin/
build:
    CGO_ENABLED=0 go build -o bin/ ./cmd/...

# Lint and vet the Go code, and type check the rest
lint:
    scripts/with-tools golangci-lint run
    go vet -tags e2e ./...
    GOOS=windows go vet ./cmd/... ./internal/platform/process
    scripts/with-tools sh -c '"$WIZARD_TEST_MODULES/.bin/tsc" -p scripts/tsconfig.json --typeRoots "$WIZARD_TEST_MODULES/@types"'

# The tests that use Node, Chromium and Claude Code, which it installs as needed
e2e *args:
    scripts/with-tools go test -tags e2e -count=1 -parallel 4 -timeout 14m ./e2e "$@"

# The end-to-end tests that CI omits, because they install large packages
e2e-slow *args:
    scripts/with-tools go test -tags e2e,slow -count=1 -timeout 14m -run '^TestSlow' ./e2e "$@"

# Audit a hand-written and a default install in Vite, Next.js, Nuxt and SvelteKit
audit-frameworks:
    scripts/with-tools go test -tags e2e,frameworks -count=1 -timeout 30m -run AuditInFrameworks ./e2e

# Install through the real Codex, Gemini CLI and opencode, which take 700 MB in a cache directory
e2e-hosts *args:
    scripts/with-tools sh -c 'dir=$WIZARD_TEST_MODULES/../../hosts && mkdir -p "$dir" && cp e2e/hosts/package.json "$dir" && npm install --prefix "$dir" --no-audit --no-fund --loglevel=error && \
      WIZARD_TEST_HOSTS_BIN=$dir/node_modules/.bin go test -tags e2e -count=1 -parallel 3 ./e2e/hosts "$@"' sh "$@"

# Test every consent manager and auth library in a production build, including those too large for CI
libraries *args:
    scripts/with-tools sh -c 'dir="$WIZARD_TEST_MODULES/../../libraries"; mkdir -p "$dir" && cp e2e/libraries/package.json "$dir" && \
        npm install --prefix "$dir" --legacy-peer-deps --ignore-scripts --loglevel=error && WIZARD_TEST_HEAVY_MODULES=$(cd "$dir" && pwd)/node_modules \
        go test -tags e2e -count=1 -timeout 40m -run "TestConsentManagersGateRecording|TestAuthLibrariesIdentifyUsers" ./e2e "$@"' sh "$@"

# Grade the install on every fixture app, or on those named
bench *apps:
    scripts/with-tools go run ./bench/accuracy "$@"

# Compare `wizard check` with production builds in a browser, on generated installs
differential *args:
    scripts/with-tools sh -c 'dir=$WIZARD_TEST_MODULES/../../differential && mkdir -p "$dir" && cp bench/differential/package.json "$dir" && npm install --prefix "$dir" --ignore-scripts --loglevel=error && go run ./bench/differential -modules "$dir/node_modules" "$@"' sh "$@"

# Detect, install, check and undo on throwaway copies of repositories
sweep +dirs:
    go run ./bench/sweep "$@"

# Time every command, MCP tool and the hook, beside the published wizard
perf *args:
    scripts/with-tools sh -c 'npm install --prefix "$WIZARD_TEST_MODULES/../../peer" --ignore-scripts --loglevel=error @humanbehavior/wizard@1.0.16'
    scripts/with-tools go test -run '^$' -bench . -benchtime 10x ./bench/speed "$@"
    just e2e -run '^$' -bench . -benchtime 3x

# Build the release archives into dist/, and the npm tarballs into dist/npm/
package:
    scripts/with-tools goreleaser release --snapshot --clean
    scripts/with-tools go run ./scripts/npmpack dist
