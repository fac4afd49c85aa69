version: 2
project_name: hbwizard
builds:
  - &build
    id: wizard
    binary: wizard
    main: ./cmd/wizard
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/example/hbwizard/internal/cli.releaseVersion={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
  - <<: *build
    id: wizard-mcp
    binary: wizard-mcp
    main: ./cmd/wizard-mcp
archives:
  - files: [README.md, CHANGELOG.md, LICENSE, THIRD_PARTY_NOTICES.md]
    format_overrides:
      - goos: windows
        formats: [zip]
changelog:
  disable: true
