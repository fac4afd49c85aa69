name: Human Behavior check
description: Fail the build when a change stops the app from sending events.
inputs:
  install-dir:
    description: The project's directory.
    default: .
  app:
    description: One app's root. By default every app that declares the SDK is checked.
    default: ""
  base:
    description: Count only type and lint errors that are new since this revision, which must have been fetched.
    default: ""
  dist:
    description: The output directory of a finished build, relative to install-dir. It must contain the SDK and a project key.
    default: ""
  project-checks:
    description: Run the project's type check and lint, which needs its dependencies installed.
    default: "true"
runs:
  using: composite
  steps:
    # setup-go changes PATH and GOTOOLCHAIN for the rest of the job, so it runs only if the job has no Go.
    - id: go
      shell: bash
      run: command -v go >/dev/null || echo missing=true >>"$GITHUB_OUTPUT"
    - if: steps.go.outputs.missing
      uses: actions/setup-go@v7
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - shell: bash
      env:
        INSTALL_DIR: ${{ inputs.install-dir }}
        APP: ${{ inputs.app }}
        BASE: ${{ inputs.base }}
        DIST: ${{ inputs.dist }}
        SKIP: ${{ inputs.project-checks != 'true' }}
      run: |
        GOTOOLCHAIN=auto GOFLAGS= GOWORK=off go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/wizard" ./cmd/wizard
        "$RUNNER_TEMP/wizard" check --ci --format github --install-dir="$INSTALL_DIR" --app="$APP" --base="$BASE" --dist="$DIST" --no-project-checks="$SKIP"
