/** The text of one of the page's own elements. */
export function embedded(id: string): string {
  return document.getElementById(id)?.textContent ?? "";
}

/** The content of one that is gzipped and then in base 64. */
export function unpacked(id: string): Response {
  const gzipped = Uint8Array.from(atob(embedded(id)), (character) => character.charCodeAt(0));
  return new Response(new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip")));
}
