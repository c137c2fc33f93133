import { ContractText } from "../editor/contract-text";
import type { ContractChange } from "../engine";
import { harnessPicker } from "../harness-picker";
import { h, redraw } from "../ui/dom";
import { segmented } from "../ui/segmented";
import { number } from "../ui/words";
import type { Workspace } from "../workspace";
import { diffView } from "./diff";

const SIDES = { diff: "Changes", before: "Before", after: "After" };

export interface Comparison {
  element: HTMLElement;
  show(changes: ContractChange[]): void;
}

/** The chosen harness's contract before and after an upgrade. */
export function comparison(workspace: Workspace): Comparison {
  const text = new ContractText("The contract before or after the upgrade");
  const sizes = h("p", { class: "muted" });
  const body = h("div", { class: "text" });
  let changes: ContractChange[] = [];
  let side: keyof typeof SIDES = "diff";
  let drawnFor = workspace.harness;

  const draw = (): void => {
    drawnFor = workspace.harness;
    const change = changes.find(({ after }) => after.harness === drawnFor);
    if (!change) {
      redraw(sizes);
      redraw(body, h("p", { class: "empty muted" }, "There is no contract to compare. The plan says why."));
      return;
    }
    const { before, after, diff } = change;
    sides.show(side);
    redraw(sizes, `~${number(before.size.tokens)} → ~${number(after.size.tokens)} tokens`);
    if (side !== "diff") {
      redraw(body, text.view.dom);
      text.show(change[side]);
    } else if (diff) {
      redraw(body, diffView(diff, "Changes to the contract"));
    } else {
      redraw(body, h("p", { class: "empty muted" }, "The contract stays the same."));
    }
  };
  const sides = segmented("Contract", SIDES, (picked) => {
    side = picked;
    draw();
  });
  workspace.on("changed", () => {
    if (workspace.harness !== drawnFor) draw();
  });

  return {
    element: h(
      "section",
      { class: "pane output", "aria-label": "Contract before and after" },
      h("div", { class: "bar" }, harnessPicker(workspace)),
      h("div", { class: "bar" }, sides.element, sizes),
      body,
    ),
    show(next) {
      changes = next;
      draw();
    },
  };
}
