import type { Fit, Harness, PreviewItem } from "../engine";
import { HARNESS_LABELS } from "../generated/harnesses";
import { callout } from "../ui/callout";
import { type Child, h, redraw } from "../ui/dom";
import { type IconName, icon } from "../ui/icons";
import { harnessList, number, prose } from "../ui/words";
import type { Workspace } from "../workspace";
import { itemName, patternsOf } from "./item-name";
import { packBar } from "./pack-bar";

const STATES: Record<Fit["state"], [IconName, string]> = {
  delivered: ["allow", "delivered"],
  "delivered-without": ["alert", "delivered in part"],
  own: ["allow", "has its own"],
  unsupported: ["deny", "unsupported"],
};

const NO_ITEMS = "There is no skill, command, subagent, scoped instruction or server. Try “Add file”.";
const UNKNOWN =
  "This is what each harness gets once it is linked. The page cannot know which harnesses you have, their own items " +
  "of the same names, or a skill's other files; `mosaic status` does.";

export function deliveryPane(workspace: Workspace): HTMLElement {
  const body = h("div", { class: "pane-body stack scroll", tabindex: "0" });
  const pane = h(
    "section",
    { class: "pane delivery", "aria-label": "Delivery" },
    h("div", { class: "bar" }, h("h2", {}, "What each harness gets")),
    packBar(workspace),
    body,
  );
  let drawn: unknown;
  workspace.on("changed", () => {
    if (pane.hidden || drawn === workspace.delivery) return;
    drawn = workspace.delivery;
    const { items } = workspace.delivery;
    redraw(
      body,
      ...workspace.original.leftOut.map((sentence) => callout("note", "info", ...prose(sentence))),
      listings(workspace),
      items.length === 0
        ? h("p", {}, NO_ITEMS)
        : h("ul", { class: "items" }, ...items.map((item) => card(workspace, item))),
      h("p", { class: "muted" }, ...prose(UNKNOWN)),
    );
  });
  return pane;
}

function listings({ delivery }: Workspace): Child {
  const costs = Object.entries(HARNESS_LABELS).flatMap(([harness, label]) => {
    const size = delivery.listings[harness as Harness];
    return size ? h("li", {}, `${label} `, h("strong", {}, `~${number(size.tokens)}`)) : [];
  });
  return (
    costs.length > 0 &&
    h(
      "div",
      {},
      h("h3", {}, "Tokens that the list of skills and subagents adds to every request"),
      h("ul", { class: "legend listings" }, ...costs),
    )
  );
}

function card(workspace: Workspace, item: PreviewItem): HTMLElement {
  const marks = item.fits.map(({ harness, fit: { state } }) => {
    const [symbol, words] = STATES[state];
    const mark = h("span", { role: "img", "aria-label": `${words}:` }, icon(symbol));
    return h("li", { class: state, title: words }, mark, HARNESS_LABELS[harness]);
  });
  const alike = Map.groupBy(item.fits, ({ fit }) => remarkOn(fit));
  alike.delete("");
  const remarks = Array.from(alike, ([remark, fits]) =>
    h("p", { class: "remark" }, `${harnessList(fits.map(({ harness }) => harness))}: `, ...prose(remark)),
  );
  return h(
    "li",
    { class: "item" },
    h(
      "div",
      { class: "row spread" },
      h("p", { class: "title" }, h("strong", {}, `${item.kind} `), ...itemName(workspace, item)),
      h("p", { class: "muted cost" }, costOf(item)),
    ),
    item.patterns.length > 0 && h("p", {}, "Arrives when the agent touches", ...patternsOf(item)),
    h("ul", { class: "fits" }, ...marks),
    ...remarks,
  );
}

function costOf({ listedTokens, usedTokens }: PreviewItem): string {
  const listed = listedTokens > 0 && `up to ~${number(listedTokens)} tokens per request`;
  const used = usedTokens > 0 && `~${number(usedTokens)}${listed ? "" : " tokens"} when used`;
  return [listed, used].filter(Boolean).join(" · ");
}

function remarkOn(fit: Fit): string {
  switch (fit.state) {
    case "delivered":
      return "";
    case "delivered-without":
      return `arrives without ${fit.parts.join("; ")}`;
    case "own":
      return `reads its own ${fit.path}`;
    case "unsupported":
      return `unsupported, because ${fit.reason}`;
  }
}
