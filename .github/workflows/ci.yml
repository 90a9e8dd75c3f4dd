name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: "0"
  CARGO_PROFILE_DEV_DEBUG: "false"
  CARGO_TERM_COLOR: always

jobs:
  crates:
    runs-on: ubuntu-latest
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install
      - name: List the workspace's crates
        id: list
        run: |
          names=$(cargo metadata --no-deps --format-version 1 | jq --compact-output '[.packages[].name]')
          echo "names=$names" >>"$GITHUB_OUTPUT"

  gate:
    name: ${{ matrix.crate }}
    needs: crates
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        crate: ${{ fromJSON(needs.crates.outputs.names) }}
    env:
      CRATE: ${{ matrix.crate }}
    steps:
      - uses: actions/checkout@v6
      - name: Install what rust-toolchain.toml lists, with the wasm target
        run: rustup toolchain install
      - run: cargo xtask ci "$CRATE"
      - name: Run the tests that draw
        if: hashFiles(format('crates/{0}/tests/window.rs', matrix.crate)) != ''
        run: .ci/window --package "$CRATE"
