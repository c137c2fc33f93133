import type { GuardDecision, GuardDenial } from "../engine";
import { errorCallout } from "../ui/callout";
import { button, type Child, h, redraw } from "../ui/dom";
import { icon } from "../ui/icons";
import { count, prose } from "../ui/words";
import type { Workspace } from "../workspace";

const EXAMPLES = [
  "git push origin main",
  "git commit -nm wip",
  'git commit -m "never use --no-verify"',
  "sh -c 'gh pr merge 7 --admin'",
  "git push -u origin feature",
];

export function guardPane(workspace: Workspace): HTMLElement {
  const command = h(
    "textarea",
    {
      rows: "1",
      "aria-label": "Command",
      placeholder: "Type a shell command",
      autocapitalize: "off",
      spellcheck: "false",
    },
    EXAMPLES[0],
  );
  const announcement = h("span", { class: "muted", role: "status" });
  const result = h("div", { class: "stack" });

  const judge = (): void => {
    if (pane.hidden) return;
    try {
      const decision = workspace.machine.call("guardExplain", { command: command.value });
      redraw(result, ...describe(workspace, decision));
      const summary = decision.verdict === "deny" ? "The guard denies it" : "The guard allows it";
      if (announcement.textContent !== summary) announcement.textContent = summary;
    } catch (error) {
      redraw(result, errorCallout(error));
    }
  };
  command.addEventListener("input", judge);
  workspace.on("changed", judge);

  const examples = EXAMPLES.map((example) => {
    const use = (): void => {
      command.value = example;
      judge();
    };
    return button({ class: "path" }, use, example);
  });
  const pane = h(
    "section",
    { class: "pane guard", "aria-label": "Guard" },
    h(
      "div",
      { class: "bar" },
      h("h2", {}, "If an agent ran this"),
      h("span", { class: "unseen" }, announcement),
    ),
    h(
      "div",
      { class: "guard-body stack scroll" },
      h("div", { class: "prompt" }, command),
      h("div", { class: "examples", role: "group", "aria-label": "Examples" }, ...examples),
      result,
      h(
        "p",
        { class: "muted" },
        ...prose(
          "This is judged in an empty project. The page cannot know a repository's files, branch or policy; `mosaic guard explain` does.",
        ),
      ),
    ),
  );
  return pane;
}

function headline({ verdict, asks, discards, denials }: GuardDecision): [string, string] {
  if (asks) return ["Asks first", "Where a harness cannot ask you, it is denied."];
  if (verdict === "deny") return ["Denied", `It breaks ${count(denials.length, "rule")}.`];
  if (discards) return ["Allowed", "Unsaved work that it would destroy is saved first."];
  return ["Allowed", "No rule objects. The harness's own permissions still apply."];
}

function describe(workspace: Workspace, decision: GuardDecision): Child[] {
  const { verdict, denials, problems, message } = decision;
  const [title, detail] = headline(decision);
  return [
    h(
      "div",
      { class: `verdict ${verdict}` },
      h("div", { class: "row" }, icon(verdict), h("h3", {}, title), h("span", { class: "muted" }, detail)),
      ...denials.map((denial) => denialTable(workspace, denial)),
    ),
    ...problems.map((problem) =>
      errorCallout({ ...problem, path: problem.path && workspace.inHome(problem.path) }),
    ),
    verdict === "deny" &&
      h("div", {}, h("h3", {}, "What the agent is told"), h("pre", { class: "told path" }, message)),
  ];
}

function denialTable(workspace: Workspace, denial: GuardDenial): HTMLElement {
  const source = (path: string, line: number): HTMLElement =>
    button({ class: "link path" }, () => workspace.open(path, line), `${path}:${line}`);
  const entry = (term: string, ...content: Child[]): HTMLElement[] => [
    h("dt", {}, term),
    h("dd", {}, ...content),
  ];
  const gate = workspace.preview.gates.find(({ id }) => id === denial.gate);
  return h(
    "dl",
    {},
    ...entry(
      "Rule",
      h("code", {}, denial.rule),
      " ",
      denial.path
        ? source(workspace.inHome(denial.path), denial.line ?? 1)
        : h("span", { class: "muted" }, "built in"),
    ),
    ...entry("Why", ...prose(denial.reason)),
    ...entry("Instead", ...prose(denial.instead)),
    ...entry(
      "Gate",
      h("code", {}, `gate:${denial.gate}`),
      " ",
      gate && source(gate.path, gate.line),
      gate && h("blockquote", { class: "kind-constitution" }, ...prose(gate.text)),
    ),
  );
}
