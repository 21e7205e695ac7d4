name: release
# Workflows say "@v1", so that tag follows each release from v1.0.0 on.
on:
  release: { types: [released] }
permissions: { contents: read }
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v6
        with: { node-version: 24 }
      - run: .ci/run
  tag:
    needs: test
    runs-on: ubuntu-latest
    permissions: { contents: write }
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0 }
      - run: scripts/move-major-tag.sh "$GITHUB_REF_NAME"
