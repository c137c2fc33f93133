name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  advisories:
    uses: ./.github/workflows/advisories.yml

  build:
    strategy:
      matrix:
        # The addon needs the glibc that it was built against, so Linux builds on the oldest supported runners.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - name: Check that the tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Let the sandbox make user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/dist
      - name: Install what was built
        run: |
          HOME=$(mktemp -d)
          MOSAIC_RELEASE_URL=file://$PWD/dist sh dist/install.sh
          "$HOME/.local/bin/mosaic" init --non-interactive
          npm install --global --offline --ignore-scripts --prefix "$HOME/npm" ./dist/*.tgz
          "$HOME/npm/bin/mosaic" upgrade --check
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: dist

  draft:
    needs: [test, advisories, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: builds
      - name: Gather the platforms into one folder
        run: |
          mkdir dist
          for build in builds/*; do cp "$build"/* dist; done
          rm dist/SHA256SUMS
          (cd dist && sha256sum -- *) >SHA256SUMS
          mv SHA256SUMS dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
