# Sweeps 100,000 seeds every night as a matrix of eight jobs, and merges the shards.
name: nightly sweep
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --release --locked
      - uses: actions/upload-artifact@v4
        with: { name: liveops, path: target/release/liveops }

  sweep:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3, 4, 5, 6, 7]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: liveops }
      # A shard that found a bug exits 1 and has done its job; the merge gives the verdict.
      - run: |
          chmod +x liveops
          ./liveops sweep sims/hunt.toml --seeds 0..100000 --shard "${{ matrix.shard }}/8" --out shard || test $? = 1
      - uses: actions/upload-artifact@v4
        with: { name: "shard-${{ matrix.shard }}", path: shard }

  merge:
    needs: sweep
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
      - run: |
          chmod +x liveops/liveops
          liveops/liveops merge shard-* --out nightly
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: nightly, path: nightly }
