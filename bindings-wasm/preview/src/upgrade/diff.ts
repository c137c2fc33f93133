import { h } from "../ui/dom";

const CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function diffView(unified: string, label: string): HTMLElement {
  const view = h("div", { class: "diff", role: "group", "aria-label": label, tabindex: "0" });
  for (const line of unified.replace(/\n$/, "").split("\n")) {
    const sign = line.charAt(0);
    const parts = sign === "@" ? [line] : [h("span", { class: "sign" }, sign), line.slice(1)];
    view.append(h("div", { class: CLASSES[sign] }, ...parts));
  }
  return view;
}
