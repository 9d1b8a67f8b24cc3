# A tag such as v0.1.0 gives a draft release. Started by hand on a branch, it only leaves the archives as artifacts.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.package }} for ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program needs the glibc that it was linked with, and Debian 12's is older than the runner's.
          - package: testloom
            target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            container: rust:bookworm
          - package: testloom-cli
            target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            container: rust:bookworm
            flags: --no-default-features
          - package: testloom
            target: aarch64-apple-darwin
            runner: macos-15
            flags: --features metal
          # No Visual C++ runtime to install, and the 8 MiB of stack that the main thread has elsewhere.
          - package: testloom
            target: x86_64-pc-windows-msvc
            runner: windows-2025
            rustflags: -C target-feature=+crt-static -C link-arg=-STACK:8388608
    env:
      PACKAGE: ${{ matrix.package }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Read the versions
        run: |
          field() { sed -n "s/^$1 = \"\(.*\)\"/\1/p" Cargo.toml | head -n 1; }
          version=$(field version)
          if [[ $GITHUB_REF_TYPE == tag && $GITHUB_REF_NAME != "v$version" ]]; then
              echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $version."
              exit 1
          fi
          echo "NAME=$PACKAGE-$version-$TARGET" >>"$GITHUB_ENV"
          echo "RUSTUP_TOOLCHAIN=$(field rust-version)" >>"$GITHUB_ENV"

      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update

      - name: Build
        env:
          RUSTFLAGS: ${{ matrix.rustflags }}
        run: cargo build --release --locked --bin testloom --target "$TARGET" ${{ matrix.flags }}

      - name: Mine the sample
        run: |
          mkdir smoke
          "target/$TARGET/release/testloom" --workspace smoke/testloom.db --json mine --sample | tee smoke/mined.json
          grep -q '"triples":[1-9]' smoke/mined.json

      - name: Pack
        run: |
          program=target/$TARGET/release/testloom
          [[ $RUNNER_OS != Windows ]] || program+=.exe
          mkdir -p dist "$NAME/completions"
          cp "$program" LICENSE README.md "$NAME"
          # The licence of the embedded fonts asks to travel with them.
          cp "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/damascene-fonts-*/fonts/LICENSE-*.txt "$NAME"
          "$program" completions bash >"$NAME/completions/testloom.bash"
          "$program" completions zsh >"$NAME/completions/_testloom"
          "$program" completions fish >"$NAME/completions/testloom.fish"
          "$program" completions powershell >"$NAME/completions/testloom.ps1"
          if [[ $RUNNER_OS == Linux && $PACKAGE == testloom ]]; then
              cp assets/testloom.desktop assets/icon.svg "$NAME"
          fi
          if [[ $RUNNER_OS == Windows ]]; then
              7z a "dist/$NAME.zip" "$NAME"
          else
              COPYFILE_DISABLE=1 tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi

      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.package }}-${{ matrix.target }}
          path: dist
          if-no-files-found: error

  # The one job that may write runs none of the project's code, nor its dependencies'.
  draft:
    name: Draft the release
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true

      - name: Write the checksums
        run: sha256sum testloom-* | tee SHA256SUMS

      - name: Create the draft
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release create "$GITHUB_REF_NAME" testloom-* SHA256SUMS \
              --draft --verify-tag --generate-notes --title "testloom ${GITHUB_REF_NAME#v}"
