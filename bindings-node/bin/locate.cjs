// Finds the native files when they are needed, so that the package has no install script.
const fs = require("node:fs");
const path = require("node:path");
const platforms = require("./platforms.json");

/** This machine's row in the table of platforms. */
function currentPlatform() {
  const platform = platforms.find(({ os, cpu }) => os === process.platform && cpu === process.arch);
  if (!platform) {
    const known = platforms.map(({ os, cpu }) => `${os}-${cpu}`).join(", ");
    throw new Error(`Mosaic has no native build for ${process.platform}-${process.arch}, only for ${known}.`);
  }
  return platform;
}

/**
 * The full path of the binary or the addon: in this package if it was built from source, else in the
 * platform package.
 * @param {"mosaic" | "mosaic.node"} file
 * @returns {string}
 */
function locate(file) {
  const built = path.join(__dirname, "..", "native", file);
  if (fs.existsSync(built)) return built;

  const name = currentPlatform().package;
  const { version } = require("../../package.json");
  const advice = `Install ${name} ${version} beside mosaic-contract (in a checkout, run scripts/build).`;
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch (cause) {
    throw new Error(`The package ${name}, which holds Mosaic's native code, is missing. ${advice}`, {
      cause,
    });
  }
  // Tarballs are installed one by one, so npm does not keep the two in step.
  const installed = require(manifest).version;
  if (installed !== version) {
    throw new Error(`mosaic-contract is ${version}, but ${name} is ${installed}. ${advice}`);
  }
  return path.join(path.dirname(manifest), file);
}

module.exports = { currentPlatform, locate };
