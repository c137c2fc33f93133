import { errorOf } from "../engine";
import { type Child, h } from "./dom";
import { type IconName, icon } from "./icons";
import { prose } from "./words";

export function callout(tone: "note" | "error", symbol: IconName, ...content: Child[]): HTMLElement {
  return h("div", { class: `callout ${tone}` }, icon(symbol), h("div", {}, ...content));
}

/** What went wrong, where, and what to do. */
export function errorCallout(thrown: unknown): HTMLElement {
  const { path, line, message, hint } = errorOf(thrown);
  return callout(
    "error",
    "alert",
    path && h("p", { class: "path" }, line ? `${path}:${line}` : path),
    h("p", {}, ...prose(message)),
    hint && h("p", { class: "muted" }, ...prose(hint)),
  );
}
