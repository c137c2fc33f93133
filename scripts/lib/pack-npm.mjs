// Packs mosaic-contract and this machine's platform package. Their manifests come from the root package.json
// and the table of platforms.
//
//   node scripts/lib/pack-npm.mjs SCRATCH_FOLDER OUTPUT_FOLDER
import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { currentPlatform } from "../../bindings-node/bin/locate.cjs";
import platforms from "../../bindings-node/bin/platforms.json" with { type: "json" };
import workspace from "../../package.json" with { type: "json" };

const NATIVE = "bindings-node/native";
const root = fileURLToPath(new URL("../..", import.meta.url));

/**
 * @param {{ name: string } & Record<string, unknown>} manifest
 * @param {Record<string, string>} contents each path in the package, with its path in the checkout
 */
function pack(manifest, contents) {
  const [scratch, output] = process.argv.slice(2);
  if (!scratch || !output) throw new Error("usage: pack-npm.mjs SCRATCH_FOLDER OUTPUT_FOLDER");

  const folder = join(scratch, manifest.name);
  for (const [to, from] of Object.entries({ LICENSE: "LICENSE", ...contents })) {
    cpSync(join(root, from), join(folder, to), { recursive: true });
  }
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination", resolve(output)], { cwd: folder });
}

const { scripts: _scripts, devDependencies: _devDependencies, ...published } = workspace;
const { version, license } = published;
const files = published.files.filter((path) => path !== NATIVE);
const optionalDependencies = Object.fromEntries(platforms.map((platform) => [platform.package, version]));
pack(
  { ...published, files, optionalDependencies },
  Object.fromEntries(["README.md", ...files].map((path) => [path, path])),
);

const { package: name, os, cpu, target } = currentPlatform();
const description = `The binary and the Node addon of ${published.name}, for ${target}`;
pack(
  { name, version, description, license, os: [os], cpu: [cpu], preferUnplugged: true },
  Object.fromEntries([`${NATIVE}/mosaic`, `${NATIVE}/mosaic.node`].map((path) => [basename(path), path])),
);
