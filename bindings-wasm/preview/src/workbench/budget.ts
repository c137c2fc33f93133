import type { Contract, ContractPreview } from "../engine";
import { type Child, h } from "../ui/dom";
import { count, number } from "../ui/words";

/** What goes with every request, by layer, on a scale that holds both it and the budget. */
export function budget(contract: Contract, { cost }: ContractPreview): Child[] {
  const { bytes, lines } = contract.size;
  const tokens = cost.total;
  const parts = cost.parts.map(({ kind, tokens }) => ({ kind: kind ?? "labels", tokens }));
  if (cost.listing > 0) parts.push({ kind: "skills", tokens: cost.listing });
  const share = (part: number): string => `${(100 * part) / Math.max(tokens, cost.budget, 1)}%`;
  const segments = parts.map((part) => {
    const segment = h("span", { class: `kind-${part.kind}` });
    segment.style.width = share(part.tokens);
    return segment;
  });
  const limit = h("i", { class: "limit", hidden: !cost.overBudget });
  limit.style.left = share(cost.budget);

  const legend = parts.map(({ kind, tokens }) =>
    h(
      "li",
      {},
      h("span", { class: `swatch kind-${kind}` }),
      `${kind} `,
      h("span", { class: "muted" }, number(tokens)),
    ),
  );
  const ofBudget = ` of ${number(cost.budget)} tokens${cost.overBudget ? ", over budget" : ""}`;
  return [
    h(
      "div",
      { class: "row spread" },
      h(
        "p",
        { class: cost.overBudget ? "total over" : "total" },
        h("strong", {}, `~${number(tokens)}`),
        ofBudget,
      ),
      h("p", { class: "muted" }, `${count(bytes, "byte")} · ${count(lines, "line")}`),
    ),
    h("div", { class: "meter", "aria-hidden": "true" }, ...segments, limit),
    h("ul", { class: "legend", "aria-label": "Estimated tokens by layer" }, ...legend),
  ];
}
