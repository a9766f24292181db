# Pushing a tag such as v1.2.3 publishes that commit. A run by hand only builds and tries it.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26.x"
          check-latest: true
          cache: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: make page
      - run: go run ./packaging/dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          if-no-files-found: error

  try:
    needs: build
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - if: runner.os != 'Windows'
        run: sh dist/install.sh --from dist --to bin
      - if: runner.os == 'Windows'
        shell: powershell
        run: ./dist/install.ps1 -From dist -To bin
      - name: Set up a client and shake hands
        shell: bash
        env:
          PORTHOLE_TERMINAL: none
        run: |
          bin/porthole install cursor
          bin/porthole doctor

  github:
    if: github.event_name == 'push'
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease="$PRERELEASE"

  npm:
    needs: github
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Publish the platforms, then the launcher that needs them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
          TAG: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for package in dist/porthole-mcp-{linux,darwin,win32}-*.tgz "dist/porthole-mcp-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish "./$package" --provenance --access public --tag "$TAG"
          done
