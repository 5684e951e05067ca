# A tag such as v0.1.0 builds, tests and publishes. Started by hand, it stops before publishing.
name: Release
on:
  push:
    tags: ['v*']
  workflow_dispatch:
permissions:
  contents: read
jobs:
  check:
    uses: ./.github/workflows/ci.yml

  # Each platform builds its own addon, and repairs a script in a real browser with it. Nothing
  # that is published comes from a cache.
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-24.04 }
          - { platform: linux-arm64-gnu, runner: ubuntu-24.04-arm }
          - { platform: linux-x64-musl, runner: ubuntu-24.04 }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      # An addon needs the glibc that it was built with. This container has 2.35, whatever the runner
      # has, and borrows the runner's Rust and Node.
      - if: ${{ endsWith(matrix.platform, 'gnu') }}
        run: |
          rustup update stable
          npm ci --ignore-scripts
          docker run --rm --user "$(id -u):$(id -g)" -e HOME -e PATH -w "$PWD" \
            -v "$HOME:$HOME" -v "$RUNNER_TOOL_CACHE:$RUNNER_TOOL_CACHE" buildpack-deps:jammy npm run build
          node demo/run.mjs
      - if: ${{ !startsWith(matrix.platform, 'linux') }}
        env:
          AWS_LC_SYS_PREBUILT_NASM: 1
        run: |
          rustup update stable
          npm ci --ignore-scripts
          npm run build
          node demo/run.mjs
      - if: ${{ endsWith(matrix.platform, 'musl') }}
        run: |
          docker run --rm -v "$PWD:/build" -w /build -e RUSTFLAGS='-C target-feature=-crt-static' rust:alpine sh -ec '
            apk add --no-cache build-base chromium git nodejs npm
            npm ci --ignore-scripts
            npm run build
            node demo/run.mjs'
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: fixwright.${{ matrix.platform }}.node
          if-no-files-found: error

  publish:
    needs: [check, build]
    if: ${{ github.ref_type == 'tag' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      # npm trades this job's identity for the right to publish, so no token is stored.
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          # Trusted publishing needs npm 11.5.1, which is newer than the npm of Node 22.
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          path: target/addons
          merge-multiple: true
      - run: node scripts/release.mjs target/addons "$GITHUB_REF_NAME"
      # The main package comes last, so that nobody installs it before its addon is there. What an
      # earlier try has published is skipped.
      - run: |
          for folder in ./npm/* .; do
            package=$(node -p "const it = require('$folder/package.json'); it.name + '@' + it.version")
            [ -n "$(npm view "$package" version 2>/dev/null)" ] || npm publish "$folder" --access public
          done
