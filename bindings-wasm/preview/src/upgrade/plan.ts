import type { Step, StepKind, UpgradePreview } from "../engine";
import { callout } from "../ui/callout";
import { button, h, redraw } from "../ui/dom";
import { icon } from "../ui/icons";
import { number, prose } from "../ui/words";
import { diffView } from "./diff";

type Filter = StepKind | "saved";

const TITLES: Record<Filter, string> = {
  replace: "Replaced",
  remove: "Removed",
  add: "Added",
  saved: "Saved",
  keep: "Left alone",
};
/** A saved file is also replaced or removed, so it has a section only when asked for. */
const SECTIONS: Filter[] = ["replace", "remove", "keep", "add"];

/** The plan's steps by kind, under counts that filter them. */
export function planView({ report, remarks }: UpgradePreview): HTMLElement {
  const all = [...report.steps, ...report.kept];
  const stepsOf = (filter: Filter): Step[] =>
    all.filter((step) => (filter === "saved" ? step.savedAs !== null : step.kind === filter));
  const counts = h("div", { class: "counts", role: "group", "aria-label": "Show only" });
  const sections = h("div", { class: "stack" });

  const draw = (chosen?: Filter): void => {
    const tiles = (Object.keys(TITLES) as Filter[]).map((filter) => {
      const { length } = stepsOf(filter);
      return button(
        {
          class: `count ${filter}`,
          "data-key": filter,
          "aria-pressed": `${filter === chosen}`,
          disabled: length === 0,
        },
        () => draw(filter === chosen ? undefined : filter),
        h("strong", {}, number(length)),
        ` ${TITLES[filter]}`,
      );
    });
    redraw(counts, ...tiles);
    redraw(sections, ...(chosen ? [chosen] : SECTIONS).map((filter) => section(filter, stepsOf(filter))));
  };
  draw();

  return h(
    "div",
    { class: "plan stack" },
    counts,
    !report.changed && callout("note", "allow", "This home is current. An upgrade would change nothing."),
    ...remarks.map(({ message }) => callout("note", "info", h("p", {}, ...prose(message)))),
    sections,
  );
}

function section(filter: Filter, steps: Step[]): HTMLElement | false {
  const rows = steps.map((step) => h("li", {}, row(step)));
  const title = TITLES[filter];
  return (
    steps.length > 0 &&
    h("section", { "aria-label": title }, h("h3", {}, title), h("ul", { class: "steps" }, ...rows))
  );
}

function row({ path, kind, reason, explanation, savedAs, diff }: Step): HTMLElement {
  const words = h(
    "span",
    { class: "words" },
    h("span", { class: "path" }, path),
    h("span", { class: "muted" }, reason === "private" && icon("lock"), explanation),
    savedAs && h("span", { class: "saved-as" }, "saved as ", h("span", { class: "path" }, savedAs)),
  );
  if (diff === null) return h("div", { class: `step ${kind}` }, words);
  const details = h("details", {}, h("summary", { class: `step ${kind}` }, words, icon("chevron")));
  details.addEventListener("toggle", () => details.append(diffView(diff, `Changes to ${path}`)), {
    once: true,
  });
  return details;
}
