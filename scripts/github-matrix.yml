# Measures the suite in shards on GitHub Actions, and merges them into one report.
# To use it, copy it to .github/workflows/. Hosted runners are shared and of mixed CPUs, which the report names:
# ratios carry over between them, since a workload's strategies stay on one runner, but absolute times do not.
name: Measure

on: workflow_dispatch

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: cargo build --release --locked --bin monobox
      - uses: actions/upload-artifact@v7
        with:
          name: monobox
          path: target/release/monobox

  measure:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: monobox
      - run: chmod +x monobox && ./monobox bench -s all --shard "$SHARD" --out shard
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard/results.json

  merge:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: artifacts
      - run: chmod +x artifacts/monobox/monobox && artifacts/monobox/monobox report artifacts/shard-*/results.json --out report
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: report
