name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # The runner has Chromium, Node.js and Cargo, and .ci/run gets Redis from apt. It would get Go and
      # Python 3.9 with micromamba, which the runner lacks. The last Python listed is the default.
      - uses: actions/setup-python@v7
        with:
          python-version: |
            3.9
            3.11
      - uses: actions/setup-go@v7
        with:
          go-version: "1.26"
          cache-dependency-path: "**/go.sum"
      - name: Keep downloads and built targets
        uses: actions/cache@v6
        with:
          path: |
            ~/.cache/fitlaws
            ~/.cache/uv
            ~/.cargo/registry
          key: ${{ runner.os }}-${{ hashFiles('pyproject.toml', 'tox.ini', 'conformance/fitlaws/targets/**') }}
          restore-keys: ${{ runner.os }}-
      - name: Allow the user namespaces that the tests of remote workers make
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
