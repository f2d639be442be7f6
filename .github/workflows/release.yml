name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest Linux on offer, so that the binary runs with older C libraries.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, extension: .exe, flags: -Ctarget-feature=+crt-static }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: cargo build --locked --release
        env:
          RUSTFLAGS: ${{ matrix.flags }}
      - run: sh dist/package.sh target/release/relievo${{ matrix.extension }} ${{ matrix.target }} downloads
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: downloads

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: downloads
          merge-multiple: true
      - name: Point the installers at this release
        run: |
          address="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          for installer in install.sh install.ps1; do
            sed "s|@DOWNLOADS@|$address|" "dist/$installer" > "downloads/$installer"
          done
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes downloads/*
        env:
          GH_TOKEN: ${{ github.token }}
