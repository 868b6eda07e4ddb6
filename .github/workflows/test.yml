name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
          cache-dependency-path: '**/package-lock.json'
      - name: Install a display, Chinese fonts and bubblewrap
        run: sudo apt-get update && sudo apt-get install -y xvfb xauth fonts-noto-cjk bubblewrap
      - name: Let Chromium and DSH make their sandboxes
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The tests get their sshd from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - run: npm test
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-results
          path: test-results
