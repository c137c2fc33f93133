// The licence notices of everything inside the page: Mosaic, the bundled npm packages and the module's crates.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * @param {string} root the repository
 * @param {string[]} inputs the bundled files, from `root`
 */
export function licences(root, inputs) {
  const packages = new Set(
    inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const libraries = [
    { name: "Mosaic", folder: root, licence: "MIT" },
    ...Array.from(packages, (path) => {
      const { name, license } = JSON.parse(readFileSync(join(root, path, "package.json"), "utf8"));
      return { name, folder: join(root, path), licence: license };
    }),
    ...crates(root),
  ];
  /** @type {Map<string, Set<string>>} */
  const namesByNotice = new Map();
  for (const { name, folder, licence } of libraries) {
    const text = notice(folder, licence);
    namesByNotice.set(text, (namesByNotice.get(text) ?? new Set()).add(name));
  }
  return Array.from(namesByNotice, ([text, names]) => `== ${[...names].join(", ")}\n\n${text}\n`).join("\n");
}

/**
 * Where a library offers a choice that includes MIT, that one is taken.
 * @param {string} folder
 * @param {string} licence an SPDX expression
 */
function notice(folder, licence) {
  const files = readdirSync(folder).filter((name) => /^(licen[cs]e|copying|notice)/i.test(name));
  const mit = files.filter((name) => /mit/i.test(name));
  const taken = mit.length > 0 && !licence.includes(" AND ") ? mit : files;
  return (
    taken.map((name) => readFileSync(join(folder, name), "utf8").trim()).join("\n\n") || `Licence: ${licence}`
  );
}

/**
 * The crates that are linked into the module, which leaves out macros and build scripts.
 * @param {string} root
 */
function crates(root) {
  /** @param {string} words */
  const cargo = (words) =>
    execFileSync("cargo", [...words.split(" "), "--locked"], {
      cwd: root,
      encoding: "utf8",
      maxBuffer: 1 << 26,
    });
  const target = "wasm32-unknown-unknown";
  const tree = cargo(
    `tree --package mosaic-wasm --target ${target} --edges normal,no-proc-macro --prefix none`,
  );
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  /** @type {{name: string, version: string, source: string | null, license: string, manifest_path: string}[]} */
  const packages = JSON.parse(cargo(`metadata --format-version 1 --filter-platform ${target}`)).packages;
  return packages
    .filter(({ name, version, source }) => source !== null && linked.has(`${name} v${version}`))
    .map(({ name, license, manifest_path }) => ({ name, folder: dirname(manifest_path), licence: license }));
}
