#!/bin/sh
# Puts the `mosaic` command in ~/.local/bin, and changes nothing else.
#
#   MOSAIC_RELEASE_URL   the folder that holds the release archives and SHA256SUMS (required)
#   MOSAIC_INSTALL_DIR   where the command goes instead of ~/.local/bin
#
# The braces make the shell read the whole script before it runs any, so a cut-off download does nothing.
{
  set -eu

  fail() {
    printf 'error: %s\n' "$1" >&2
    exit 2
  }

  has() { command -v "$1" >/dev/null; }

  pick_target() {
    case $(uname -sm) in
      'Linux x86_64') target=x86_64-unknown-linux-gnu ;;
      'Linux aarch64' | 'Linux arm64') target=aarch64-unknown-linux-gnu ;;
      'Darwin x86_64') target=x86_64-apple-darwin ;;
      'Darwin arm64') target=aarch64-apple-darwin ;;
      *) fail "there is no build for $(uname -sm). In a clone, run: cargo install --locked --path cli" ;;
    esac
  }

  download() {
    if has curl; then
      curl --fail --silent --show-error --location --globoff --output "$work/$1" --url "$release/$1"
    elif has wget; then
      wget -q -O "$work/$1" -- "$release/$1"
    else
      fail 'downloading needs curl or wget'
    fi || fail "could not download $release/$1; nothing was installed"
  }

  check_digest() {
    expected=$(awk -v name="$1" '$2 == name || $2 == "*" name { print $1; exit }' "$work/SHA256SUMS")
    [ -n "$expected" ] || fail "$release/SHA256SUMS does not list $1; nothing was installed"
    if has sha256sum; then
      actual=$(sha256sum <"$work/$1")
    elif has shasum; then
      actual=$(shasum -a 256 <"$work/$1")
    else
      fail 'checking the download needs sha256sum or shasum'
    fi
    [ "${actual%% *}" = "$expected" ] ||
      fail "$1 has the digest ${actual%% *}, but SHA256SUMS says $expected; nothing was installed"
  }

  # Unpacked beside its final name, so that one rename replaces the old command.
  place_command() {
    [ ! -d "$folder/mosaic" ] || fail "$folder/mosaic is a folder; move it away or set MOSAIC_INSTALL_DIR"
    { mkdir -p "$folder" && staged=$(mktemp "$folder/.mosaic.XXXXXX"); } ||
      fail "cannot write to $folder; set MOSAIC_INSTALL_DIR to another folder"
    tar -xzOf - "mosaic-$target/mosaic" <"$work/$1" >"$staged" || fail "could not unpack $1; nothing was installed"
    chmod 755 "$staged"
    version=$("$staged" --version </dev/null) || fail 'this build does not run here; nothing was installed'
    mv -f "$staged" "$folder/mosaic"
  }

  say_what_is_next() {
    printf 'Installed %s as %s\n' "$version" "$folder/mosaic"
    found=$(command -v mosaic) || found=
    if [ -z "$found" ]; then
      printf 'Add %s to your PATH.\n' "$folder"
    elif ! cmp -s "$found" "$folder/mosaic"; then
      printf 'Another mosaic, %s, comes first on your PATH. Put %s before it.\n' "$found" "$folder"
    fi
    printf 'Next, run: mosaic init (or, if you have used Mosaic before: mosaic upgrade)\n'
  }

  [ -n "${MOSAIC_RELEASE_URL:-}" ] ||
    fail 'set MOSAIC_RELEASE_URL to the address of the folder that holds the release archives and SHA256SUMS'
  [ -n "${MOSAIC_INSTALL_DIR:-}${HOME:-}" ] || fail 'HOME is not set; set it, or MOSAIC_INSTALL_DIR'
  release=${MOSAIC_RELEASE_URL%/}
  folder=${MOSAIC_INSTALL_DIR:-$HOME/.local/bin}
  case $folder in /*) ;; *) folder=$PWD/$folder ;; esac
  pick_target
  archive=mosaic-$target.tar.gz

  staged=
  work=$(mktemp -d)
  trap 'rm -rf "$work" ${staged:+"$staged"}' EXIT
  trap 'exit 2' HUP INT TERM

  download SHA256SUMS
  download "$archive"
  check_digest "$archive"
  place_command "$archive"
  say_what_is_next
}
