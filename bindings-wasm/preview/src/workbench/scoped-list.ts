import { h, redraw } from "../ui/dom";
import { icon } from "../ui/icons";
import { count } from "../ui/words";
import type { Workspace } from "../workspace";
import { itemName, patternsOf } from "./item-name";

/** The instructions that are no part of the contract, and arrive when the agent touches one of their files. */
export function scopedList(workspace: Workspace): HTMLElement {
  const summary = h("summary");
  const list = h("ul");
  const section = h("details", { class: "scoped", open: true }, summary, list);
  const draw = (): void => {
    const scoped = workspace.delivery.items.filter(({ kind }) => kind === "instruction");
    section.hidden = scoped.length === 0;
    redraw(summary, `And ${count(scoped.length, "instruction")} for some files only `, icon("chevron"));
    redraw(
      list,
      ...scoped.map((item) =>
        h("li", {}, ...itemName(workspace, item), ", when the agent touches", ...patternsOf(item)),
      ),
    );
  };
  workspace.on("delivered", draw);
  draw();
  return section;
}
