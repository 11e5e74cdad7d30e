name: release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    uses: ./.github/workflows/build.yml

  sweeps:
    uses: ./.github/workflows/sweeps.yml

  # Runs the build's dependencies, and so holds no right to publish.
  pack:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - uses: actions/setup-python@v6
        with:
          python-version: '3.x'
      - uses: mamba-org/setup-micromamba@v2
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node --print "require('./package.json').version")"
      - name: Name this repository as the packages' source, which provenance requires
        run: |
          url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          npm pkg set "repository.url=git+$url.git" "author.url=$url"
      - run: npm run package:cdktn
      - run: npm pack --pack-destination dist
      - run: node scripts/package-python.mjs
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
          if-no-files-found: error

  npm:
    needs: [build, sweeps, pack]
    runs-on: ubuntu-latest
    environment: npm
    permissions:
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        package: [cdktf-eks, cdktn-eks]
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - run: npm publish --provenance "./${{ matrix.package }}-${GITHUB_REF_NAME#v}.tgz"
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}

  pypi:
    needs: [build, sweeps, pack]
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: python
