name: Prune the corpus
on:
  schedule:
    - cron: '17 13 * * *'
  workflow_dispatch:
permissions: read-all
jobs:
  prune:
    runs-on: ubuntu-latest
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: prune
          fuzz-seconds: 1800
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
