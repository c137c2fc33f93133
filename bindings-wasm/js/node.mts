// The entry point for Node, whose `fetch` cannot read the module's file.
import { readFile } from "node:fs/promises";
import { load as loadFrom } from "./index.mjs";

export * from "./index.mjs";

/** Loads the module, once, from its bytes or its address. By default it is the file in this package. */
export async function load(source?: Parameters<typeof loadFrom>[0]): Promise<void> {
  await loadFrom(source ?? (await readFile(new URL("../pkg/mosaic_bg.wasm", import.meta.url))));
}
