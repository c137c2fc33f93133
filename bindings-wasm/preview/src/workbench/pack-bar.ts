import type { PreviewPack } from "../engine";
import { h, redraw } from "../ui/dom";
import type { Workspace } from "../workspace";

/** Names the installed packs. One with a scope has a box, which moves the imagined project into it or out of it. */
export function packBar(workspace: Workspace): HTMLElement {
  const bar = h("div", { class: "packs", role: "group", "aria-label": "Packs" });
  const chip = ({ name, description, scoped, holds, awaitsTrust }: PreviewPack): HTMLElement => {
    const box = h("input", { type: "checkbox", checked: holds, "data-key": name });
    box.addEventListener("change", () => workspace.setScope(name, box.checked));
    return h(
      scoped ? "label" : "span",
      { class: "pack", title: description ?? undefined },
      h("strong", {}, name),
      awaitsTrust && h("span", { class: "muted" }, "not trusted, so what it would run is off"),
      scoped && box,
      scoped && h("span", { class: "muted" }, "working in its scope"),
    );
  };
  const draw = (): void => {
    const { packs } = workspace.delivery;
    bar.hidden = packs.length === 0;
    redraw(bar, h("h3", {}, "Packs"), ...packs.map(chip));
  };
  workspace.on("delivered", draw);
  draw();
  return bar;
}
