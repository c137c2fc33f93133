# shellcheck shell=bash disable=SC2154 # tools.sh sets `root`, and scripts/test sets `scratch`.
# The stages of scripts/test. Each asks for its own tools, so that it can run alone.

OTHER_PLATFORMS=(aarch64-apple-darwin x86_64-pc-windows-msvc)
# One selection for every native check and test, since another would unify features anew and compile again.
EVERYTHING=(--locked --workspace --all-features)

# The files that git tracks or would track.
sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

# sandboxed [NAME=VALUE...] COMMAND: in the sandbox, with Node and the browsers wherever they are installed. They
# are linked one by one, because the folder that holds Node often holds the user's agents too.
sandboxed() {
  local links tool
  links=$(mktemp -d -p "$scratch")
  for tool in node npm chromium firefox-esr; do
    ! has "$tool" || ln -s "$(command -v "$tool")" "$links/$tool"
  done
  scripts/sandbox PATH="$links:/usr/bin:/bin:/usr/sbin:/sbin" MOSAIC_TOOLS="$MOSAIC_TOOLS" "$@"
}

# node_tests [NAME=VALUE...] -- FILE...
node_tests() {
  local settings=()
  while [[ $1 != -- ]]; do
    settings+=("$1")
    shift
  done
  sandboxed ${settings[@]+"${settings[@]}"} node --test --test-reporter=spec "${@:2}"
}

need_harnesses() {
  need_node
  need_sandbox
  scripts/harnesses >/dev/null
}

need_rust_test_tools() {
  need_rust
  need_system strace git curl fakeroot script:bsdutils
  need_harnesses
}

# Everything at once, so that stages running side by side have nothing left to install.
stage_tools() {
  need_node
  # This mostly waits for the network. `need_harnesses` waits for it in turn, and reports any failure.
  scripts/harnesses >/dev/null 2>&1 &
  need_rust_component rustfmt
  need_rust_component clippy
  for target in "${OTHER_PLATFORMS[@]}"; do need_rust_target "$target"; done
  need_cargo_deny
  need_actionlint
  need_node_modules
  need_system chromium firefox-esr
  oldest_rust >/dev/null
  need_wasm_pack
  need_rust_test_tools
  cargo fetch --locked --quiet
  cargo fetch --locked --quiet --manifest-path core/fuzz/Cargo.toml
}

stage_rustfmt() {
  need_rust_component rustfmt
  # By file, so that crates outside the workspace are covered too.
  sources '*.rs' | xargs -d '\n' rustfmt --check --edition 2024
}

stage_biome() {
  need_node_modules
  biome ci --error-on-warnings --colors=off .
}

stage_shellcheck() {
  need_shellcheck
  sources | xargs -d '\n' awk 'FNR == 1 && /^#(!.*[ \/](ba)?sh$| shellcheck)/ { print FILENAME } { nextfile }' |
    xargs -d '\n' shellcheck --external-sources
}

stage_actionlint() {
  need_actionlint
  actionlint
}

stage_deny() {
  need_cargo_deny
  cargo deny "${EVERYTHING[@]}" check licenses sources
}

stage_advisories() {
  need_cargo_deny
  need_node
  cargo deny "${EVERYTHING[@]}" check advisories
  # The npm package has no dependencies, but some of these are bundled into the preview page.
  npm audit --package-lock-only --include=dev
}

stage_clippy() {
  need_rust_component clippy
  cargo clippy --quiet "${EVERYTHING[@]}" --all-targets -- -D warnings
  # The fuzz target is a workspace of its own. It is only checked and never linked, so libFuzzer is not built.
  CUSTOM_LIBFUZZER_PATH=/dev/null cargo clippy --quiet --locked --manifest-path core/fuzz/Cargo.toml \
    --target-dir "${CARGO_TARGET_DIR:-target}" -- -D warnings
}

stage_wasm32() {
  need_rust_component clippy
  need_rust_target wasm32-unknown-unknown
  cargo clippy --quiet --locked --target wasm32-unknown-unknown -p mosaic-core -p mosaic-wasm -- -D warnings
}

stage_cross() {
  for target in "${OTHER_PLATFORMS[@]}"; do
    need_rust_target "$target"
    cargo check --quiet --locked --target "$target" -p mosaic-cli -p mosaic-node
  done
}

# Builds the Linux ARM64 binary, static as it ships but unoptimised, and runs the fixtures on it under qemu-user.
stage_arm64() {
  local target=aarch64-unknown-linux-gnu binary build=(cargo rustc)
  # In the usual folder, RUSTC_BOOTSTRAP would make the native tests compile their dependencies again.
  local output=${CARGO_TARGET_DIR:-target}/arm64
  need_sandbox
  need_system git qemu-aarch64:qemu-user aarch64-linux-gnu-gcc:crossbuild-essential-arm64
  if ! (need_rust_target "$target"); then
    echo "Building Rust's standard library for $target from its source instead" >&2
    from_conda "$prefix" "rust-src=$RUST_VERSION"
    build=(env RUSTC_BOOTSTRAP=1 cargo rustc -Zbuild-std)
  fi
  # A link hashes the whole binary, which under emulation is slow unless it is stripped and the hash is optimised.
  "${build[@]}" --quiet --locked --target "$target" --target-dir "$output" --package mosaic-cli --bin mosaic \
    --config "target.$target.linker='aarch64-linux-gnu-gcc'" --config profile.dev.package.sha2.opt-level=3 \
    -- -C target-feature=+crt-static -C relocation-model=static -C strip=symbols
  binary=$(realpath "$output/$target/debug/mosaic")
  MOSAIC_TEST_SURFACES=binary MOSAIC_TEST_BINARY=$binary \
    scripts/lib/emulate-arm64 cargo test "${EVERYTHING[@]}" --test fixtures
}

stage_oldest_rust() {
  local toolchain
  toolchain=$(oldest_rust)
  PATH=$toolchain:$PATH cargo check --quiet --locked -p mosaic-cli -p mosaic-node -p mosaic-wasm
}

stage_compile_tests() {
  need_rust
  cargo test --quiet "${EVERYTHING[@]}" --no-run
}

stage_build() {
  scripts/dist
}

stage_types() {
  need_node_modules
  sources tsconfig.json '*/tsconfig.json' ':!conformance' | xargs -d '\n' -n 1 tsc --project
}

stage_framework() {
  need_sandbox
  sandboxed bindings-node/native/mosaic lint framework
}

stage_rust() {
  need_rust_test_tools
  MOSAIC_TEST_BINARY=$root/bindings-node/native/mosaic cargo test "${EVERYTHING[@]}" --no-fail-fast
}

stage_node() {
  need_node_modules
  need_sandbox
  need_harnesses
  node_tests -- bindings-node/test/*.test.mjs conformance/released/*.test.mjs
  # Once more on the harnesses' Node 22, since yours may be 20.
  sandboxed "$MOSAIC_TOOLS/harnesses/bin/node" --test --test-reporter=dot bindings-node/test/*.test.mjs
}

stage_preview() {
  need_node_modules
  need_sandbox
  need_system chromium firefox-esr
  node_tests -- bindings-wasm/preview/test/*.test.mjs
  node_tests MOSAIC_TEST_BROWSER=firefox -- bindings-wasm/preview/test/{agreement,delivery}.test.mjs
}

stage_packages() {
  need_system curl git script:bsdutils
  need_harnesses
  node_tests -- conformance/packages/{archive,curl,npm}.test.mjs
}

# The README's `cargo install` runs in the sandbox, on the crates and the build folder that are here already.
stage_readme() {
  need_rust_test_tools
  cargo fetch --locked --quiet
  node_tests MOSAIC_TEST_RUST="$(rustc --print sysroot)/bin" CARGO_HOME="${CARGO_HOME:-$HOME/.cargo}" \
    CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$root/target}" -- conformance/packages/readme.test.mjs
}

stage_git() {
  need_rust_test_tools
  conformance/packages/install-from-git "$scratch/git"
  node_tests MOSAIC_TEST_INSTALLS="$scratch/git" -- conformance/packages/git.test.mjs
}
