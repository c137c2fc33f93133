// Builds the preview as one file, from the sources here and the WASM module in ../pkg.
//
//   node bindings-wasm/preview/build.mjs OUTPUT
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { licences } from "./licences.mjs";

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @param {string} entry */
function bundle(entry) {
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: here("../.."),
    entryPoints: [here(entry)],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    format: "esm",
    target: ["chrome123", "firefox128", "safari18"],
    loader: { ".svg": "dataurl" },
  });
  return { code: outputFiles.map((file) => file.text).join(""), inputs: Object.keys(metafile.inputs) };
}

/** @param {string | Buffer} content */
const pack = (content) => gzipSync(content, { level: 9 }).toString("base64");

const output = process.argv[2];
if (!output) throw new Error("usage: build.mjs OUTPUT");

const script = bundle("src/main.ts");
// esbuild escapes `</script`. After `<!--`, a `<script` would still keep the element from closing.
const code = script.code.replaceAll("<!--", "\\x3C!--");
const policy = [
  "default-src 'none'",
  `script-src 'sha256-${createHash("sha256").update(code).digest("base64")}' 'wasm-unsafe-eval'`,
  // CodeMirror makes its style sheet at run time.
  "style-src 'unsafe-inline'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
];

/** @type {Record<string, string>} */
const parts = {
  POLICY: policy.join("; "),
  ICON: `data:image/svg+xml;base64,${readFileSync(here("logo.svg"), "base64")}`,
  STYLE: `<style>${bundle("styles/index.css").code}</style>`,
  ENGINE: pack(readFileSync(here("../pkg/mosaic_bg.wasm"))),
  LICENCES: pack(licences(here("../.."), script.inputs)),
  SCRIPT: `<script type="module">${code}</script>`,
};
const page = readFileSync(here("page.html"), "utf8").replace(
  /%([A-Z]+)%/g,
  (slot, name) => parts[name] ?? slot,
);
writeFileSync(output, page);
console.log(`${output}: ${Buffer.byteLength(page)} bytes`);
