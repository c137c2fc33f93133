import type { LayerKind } from "../engine";
import { h } from "./dom";

/** A layer's colour, or an outline for what is not in the contract. */
export function swatch({ kind }: { kind: LayerKind | null }): HTMLElement {
  return h("span", { class: kind ? `swatch kind-${kind}` : "swatch hollow" });
}
