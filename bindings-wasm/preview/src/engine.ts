import { type ErrorData, load } from "../../js/index.mjs";

export * from "../../js/index.mjs";

/** Loads the WASM module from the page's own text, in which it is gzipped and then in base 64. */
export async function loadEngine(packed: string): Promise<void> {
  const gzipped = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  await load(await new Response(stream).arrayBuffer());
}

/** Whatever was thrown, in the shape of the core's errors. */
export function errorOf(thrown: unknown): Omit<ErrorData, "code"> {
  const {
    message = String(thrown),
    path = null,
    line = null,
    hint = null,
  }: Partial<ErrorData> = Object(thrown);
  return { message, path, line, hint };
}
