name: CI
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Node that the package supports, and each release that is maintained.
        node: [20, 22, 24, 26]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq redis-server
      - run: rustup update stable
      # Keeps the compiled dependencies. Only the job that also runs clippy has all of them to save.
      - uses: Swatinem/rust-cache@v2
        with:
          save-if: ${{ matrix.node == 20 && github.ref == 'refs/heads/main' }}
      - if: ${{ matrix.node == 20 }}
        run: .ci/run
      # A recorded run does not show what the hook does under another Node.
      - if: ${{ matrix.node != 20 }}
        run: node scripts/setup.mjs --tests && node scripts/test.mjs --live
