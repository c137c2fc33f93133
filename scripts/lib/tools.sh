# shellcheck shell=bash
# Sets up development tools on demand. Source this file, then call the `need_*` functions that a task
# depends on; each does nothing when its tool is there. Written for bash 3.2, which macOS ships.
#
# With micromamba, the pinned tools come from conda-forge. Without it, Rust comes from rustup and the rest
# from cargo and npm, and anything left is asked for by name.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

MOSAIC_TOOLS=${MOSAIC_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/mosaic-dev}
[[ $MOSAIC_TOOLS == /* ]] || MOSAIC_TOOLS=$PWD/$MOSAIC_TOOLS
export MOSAIC_TOOLS

RUST_VERSION=1.96.0
WASM_PACK_VERSION=0.14.0
CARGO_DENY_VERSION=0.19.0

# Cargo installs into the same prefix, so one folder on PATH serves both routes.
prefix=$MOSAIC_TOOLS/conda
PATH=$prefix/bin:$MOSAIC_TOOLS/npm/node_modules/.bin:$root/node_modules/.bin:$PATH

fail() {
  echo "error: $1" >&2
  exit 2
}

has() { command -v "$1" >/dev/null; }

# from_conda PREFIX NAME=VERSION...: installs what is missing. Returns 1 if that takes micromamba and there is none.
from_conda() {
  local environment=$1 package missing=()
  shift
  for package; do
    compgen -G "$environment/conda-meta/${package/=/-}-*.json" >/dev/null || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  has micromamba || return 1

  echo "Installing ${missing[*]} into $environment" >&2
  # `create` would refuse or empty a folder that cargo has installed into, so mark it as an environment instead.
  mkdir -p "$environment/conda-meta"
  touch "$environment/conda-meta/history"
  micromamba install --yes --quiet --prefix "$environment" --override-channels --channel conda-forge \
    "${missing[@]}" >&2 || fail "micromamba could not install ${missing[*]}"
}

# from_cargo COMMAND CRATE VERSION. Unoptimised, since these take far longer to optimise than to run.
from_cargo() {
  [[ $("$1" --version 2>/dev/null) != "$1 $3"* ]] || return 0
  echo "Building $2 $3 into $prefix" >&2
  env -u CARGO_TARGET_DIR cargo install --quiet --force --debug --config profile.dev.debug=false \
    --root "$prefix" --bin "$1" --version "=$3" "$2" || fail "cargo could not install $2 $3"
}

# need_system COMMAND[:DEBIAN_PACKAGE]...: installs them as root with apt, and otherwise says how.
need_system() {
  local tool missing=()
  for tool; do
    PATH=$PATH:/usr/sbin:/sbin has "${tool%:*}" || missing+=("${tool#*:}")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  if [[ $EUID != 0 ]] || ! has apt-get; then
    fail "install ${missing[*]} (on Debian: sudo apt-get install ${missing[*]})"
  fi

  echo "Installing ${missing[*]} with apt" >&2
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_rust() {
  need_system cc:gcc
  from_conda "$prefix" "rust=$RUST_VERSION" || has cargo || fail 'install Rust with rustup, or install micromamba'
}

# from_rustup target|component NAME
from_rustup() {
  has rustup || fail "Rust's $2 $1 is needed: install rustup or micromamba"
  [[ $(rustup "$1" list --installed) == *"$2"* ]] || rustup "$1" add "$2" >&2 ||
    fail "rustup could not add the $2 $1; with micromamba installed, it comes from conda-forge"
}

need_rust_component() {
  need_rust
  [[ -x $prefix/bin/rustc ]] || from_rustup component "$1"
}

need_rust_target() {
  need_rust
  from_conda "$prefix" "rust-std-$1=$RUST_VERSION" || from_rustup target "$1"
}

# Prints the folder that holds cargo and rustc at the workspace's `rust-version`.
oldest_rust() {
  local version toolchain
  version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' "$root/Cargo.toml").0
  if has rustup; then
    for toolchain in $(rustup toolchain list | cut -d' ' -f1); do
      if [[ $(rustup run "$toolchain" rustc --version 2>/dev/null) == "rustc $version "* ]]; then
        dirname "$(rustup which --toolchain "$toolchain" rustc)"
        return
      fi
    done
  fi
  from_conda "$MOSAIC_TOOLS/oldest-rust" "rust=$version" ||
    fail "Rust $version is needed: run \`rustup toolchain install $version --profile minimal\`"
  echo "$MOSAIC_TOOLS/oldest-rust/bin"
}

need_node() {
  if ! has node || ! has npm || [[ $(node -p 'parseInt(process.versions.node)') -lt 20 ]]; then
    fail 'install Node.js 20 or later, with npm'
  fi
}

need_node_modules() {
  need_node
  cmp -s "$root/package-lock.json" "$root/node_modules/.installed" && return
  (cd "$root" && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
  cp "$root/package-lock.json" "$root/node_modules/.installed"
}

need_wasm_pack() {
  need_rust_target wasm32-unknown-unknown
  if ! from_conda "$prefix" "wasm-pack=$WASM_PACK_VERSION" binaryen=121; then
    from_cargo wasm-pack wasm-pack "$WASM_PACK_VERSION"
    need_node
    [[ -x $MOSAIC_TOOLS/npm/node_modules/.bin/wasm-opt ]] ||
      npm install --prefix "$MOSAIC_TOOLS/npm" --no-audit --no-fund --loglevel=error binaryen@132.0.0 >&2
  fi
  # The command must match the crate exactly, so the lock file names its version.
  from_cargo wasm-bindgen wasm-bindgen-cli \
    "$(sed -n '/^name = "wasm-bindgen"$/{n;s/^version = "\(.*\)"$/\1/p;}' "$root/Cargo.lock")"
}

need_cargo_deny() {
  need_rust
  from_conda "$prefix" "cargo-deny=$CARGO_DENY_VERSION" || from_cargo cargo-deny cargo-deny "$CARGO_DENY_VERSION"
}

need_shellcheck() {
  from_conda "$prefix" shellcheck=0.11.0 || need_system shellcheck
}

need_actionlint() {
  need_shellcheck
  from_conda "$prefix" actionlint=1.7.12 || has actionlint ||
    fail 'install actionlint (go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12), or micromamba'
}

need_sandbox() {
  [[ $(uname -s) == Linux ]] || fail 'the tests run in Linux namespaces; use a Linux machine or virtual machine'
  need_system unshare:util-linux ip:iproute2
  "$root/scripts/sandbox" true ||
    fail 'scripts/sandbox needs user namespaces (on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0)'
}
