name: Batch fuzzing
on:
  schedule:
    - cron: '17 1 * * *'
  workflow_dispatch:
permissions: read-all
jobs:
  batch:
    runs-on: ubuntu-latest
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: batch
          fuzz-seconds: 3600
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
