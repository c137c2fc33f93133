// Loads the addon. The system's own words for a wrong C library name a symbol or a file, and no way on.

const WAYS_ON =
  "The `mosaic` command is static and works here, with --json, and so does mosaic-contract/wasm.";

export function loadAddon<Addon>(path: string): Addon {
  try {
    return require(path);
  } catch (cause) {
    const mismatch = process.platform === "linux" && describeLibcMismatch(String(cause));
    throw mismatch ? new Error(`${mismatch} ${WAYS_ON}`, { cause }) : cause;
  }
}

function describeLibcMismatch(failure: string): string | undefined {
  // This is asked only after a failure: a report is slow, and musl with a compatibility layer may load the addon.
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const present = header.glibcVersionRuntime;
  if (!present) {
    return "Mosaic's Node addon needs glibc, and this Node uses another C library, such as Alpine's musl.";
  }
  const missing = /version .GLIBC_([\d.]+). not found/.exec(failure)?.[1];
  return missing && `Mosaic's Node addon needs at least glibc ${missing}, and this system has ${present}.`;
}
