# On a tag: builds every program on Linux, tests each on its own system, and only then drafts the release.
name: release
on:
  push:
    tags: ['v*']
permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:13 # the libraries come from the mirror that its apt uses
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v5
      - run: grep "^project(mcp-smoke VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/release
      - uses: actions/upload-artifact@v6
        with:
          name: dist
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/npm
            dist/SHA256SUMS

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: windows-x64, runner: windows-2025 }
          - { target: macos-arm64, runner: macos-15 }
          - { target: macos-x64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      - run: npm ci --ignore-scripts
        working-directory: tests
      - id: dist
        run: node -p '"url=" + url.pathToFileURL("dist")' >>"$GITHUB_OUTPUT"
      - id: smoke
        uses: ./
        with:
          args: -- node tests/node_modules/@modelcontextprotocol/server-everything/dist/index.js
          download-url: ${{ steps.dist.outputs.url }}
          artifact: reports-${{ matrix.runner }}
      - name: The demo, through npm
        run: |
          npm install --offline --prefix installed ./dist/npm/mcp-smoke-[0-9]*.tgz ./dist/npm/mcp-smoke-${{ matrix.target }}-*.tgz
          installed/node_modules/.bin/mcp-smoke demo
      - name: The black-box tests
        run: |
          if [[ $RUNNER_OS == Linux ]]; then source scripts/lib.sh && need_test_tools; fi
          node tests/release/suite.mjs
        env:
          MCP_SMOKE: ${{ steps.smoke.outputs.program }}

  draft:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag ./*.tar.gz ./*.zip npm/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
