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

  # Each platform builds its own addon, and repairs a script in a real browser with it.
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest image, since the addon needs the glibc that it was built with.
          - { platform: linux-x64-gnu, runner: ubuntu-22.04 }
          - { platform: linux-arm64-gnu, runner: ubuntu-22.04-arm }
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
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - if: ${{ !endsWith(matrix.platform, 'musl') }}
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
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: fixwright.${{ matrix.platform }}.node
          if-no-files-found: error

  publish:
    needs: [check, build]
    if: ${{ github.ref_type == 'tag' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          path: target/addons
          merge-multiple: true
      - run: node scripts/release.mjs target/addons "$GITHUB_REF_NAME"
      # The main package comes last, so that nobody installs it before its addon is there. What an
      # earlier try has published is skipped.
      - env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          npm config set "$(npm config get registry | cut -d: -f2-):_authToken" "$NPM_TOKEN"
          for folder in ./npm/* .; do
            package=$(node -p "const it = require('$folder/package.json'); it.name + '@' + it.version")
            [ -n "$(npm view "$package" version 2>/dev/null)" ] || npm publish "$folder" --access public
          done
