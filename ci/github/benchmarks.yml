# An example for a driver's repository: copy it to .github/workflows/, and adapt the build step.
name: Benchmarks
on:
  push:
    branches: [main]
permissions:
  contents: write
jobs:
  bench:
    # A dedicated runner gives the lowest timing variance. It must have clobber installed.
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - name: Build the driver
        run: cmake -B build && cmake --build build
      - name: Benchmark the driver
        run: |
          clobber bench --driver build/libdriver.so --label "$GITHUB_SHA" --out bench.json
          clobber report bench.json --github github.json
      - uses: benchmark-action/github-action-benchmark@v1
        with:
          tool: customSmallerIsBetter
          output-file-path: github.json
          github-token: ${{ secrets.GITHUB_TOKEN }}
          auto-push: true
