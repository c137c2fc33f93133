import type { PreviewItem } from "../engine";
import { button, type Child, h } from "../ui/dom";
import type { Workspace } from "../workspace";

/** An item's name, which opens its file where the page has that, and its pack. */
export function itemName(workspace: Workspace, { name, path, pack }: PreviewItem): Child[] {
  return [
    path !== null && workspace.file(path)
      ? button({ class: "link path", "data-key": path }, () => workspace.open(path, 1), name)
      : h("span", { class: "path" }, name),
    pack !== null && h("span", { class: "muted" }, ` from the pack ${pack}`),
  ];
}

export function patternsOf({ patterns }: PreviewItem): Child[] {
  return patterns.flatMap((pattern) => [" ", h("code", {}, pattern)]);
}
