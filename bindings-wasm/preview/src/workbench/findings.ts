import type { Finding } from "../engine";
import { button, h, redraw } from "../ui/dom";
import { icon } from "../ui/icons";
import { count, prose } from "../ui/words";
import type { Workspace } from "../workspace";

export function findingList(workspace: Workspace): HTMLElement {
  const status = h("span", { class: "muted", role: "status" });
  const list = h("ul", { tabindex: "0", "aria-label": "Findings" });
  workspace.on("changed", () => {
    const { findings } = workspace;
    const summary = findings.length === 0 ? "No findings" : count(findings.length, "finding");
    // A screen reader announces every rewrite, even of the same words.
    if (status.textContent !== summary) status.textContent = summary;
    list.hidden = findings.length === 0;
    redraw(list, ...findings.map((finding) => row(workspace, finding)));
  });
  return h("div", { class: "findings" }, h("div", { class: "row" }, h("h3", {}, "Doctor"), status), list);
}

function row(workspace: Workspace, { severity, path, line, message, fix }: Finding): HTMLElement {
  const place = path && (line === null ? path : `${path}:${line}`);
  return h(
    "li",
    { class: `finding ${severity}` },
    h("span", { role: "img", "aria-label": severity }, icon("alert")),
    h("div", {}, h("p", {}, ...prose(message)), h("p", { class: "muted" }, ...prose(fix))),
    path && button({ class: "link path" }, () => workspace.open(path, line ?? 1), place),
  );
}
