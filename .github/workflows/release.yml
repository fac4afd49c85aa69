name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: go test ./...
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: "~> v2"
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
      - run: go run ./scripts/npmpack dist
      - name: Publish the platform packages, then the launcher that depends on them
        run: |
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"
          for tarball in dist/npm/*-{darwin,linux,win32}-*.tgz dist/npm/*-wizard-[0-9]*.tgz; do
            npm publish --access public "./$tarball"
          done
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
