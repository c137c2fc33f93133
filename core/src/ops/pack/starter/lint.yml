name: lint
on: [push, pull_request]
permissions:
  contents: read
jobs:
  lint:
    # The runner needs the `mosaic` command on its PATH.
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v5
      - run: mosaic lint .
