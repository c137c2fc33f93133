import type { GuardDecision, GuardDenial } from "../engine";
import { errorCallout } from "../ui/callout";
import { button, type Child, h, redraw } from "../ui/dom";
import { icon } from "../ui/icons";
import { count, harnessList, prose } from "../ui/words";
import type { Workspace } from "../workspace";
import { packBar } from "./pack-bar";

const EXAMPLES = [
  "git push origin main",
  "git commit -nm wip",
  'git commit -m "never use --no-verify"',
  "sh -c 'gh pr merge 7 --admin'",
  "git reset --hard",
  "npm publish",
];

const UNKNOWN =
  "This is judged in an empty project. The page cannot know a repository's files, branch or policy, so it cannot tell " +
  "what `rm` would destroy there, which the guard saves first. `mosaic guard explain` judges in the real one.";
const RESCUE =
  "Before it runs, the guard copies the unsaved work that it would destroy, and `mosaic rescue restore` brings that " +
  "back. The page cannot know whether there is any, or whether a copy can be kept. If none can, it is denied.";

const OUTCOMES = {
  allow: { title: "Allowed", symbol: "allow" },
  ask: { title: "Asks first", symbol: "alert" },
  deny: { title: "Denied", symbol: "deny" },
} as const;

function outcomeOf({ asks, verdict }: GuardDecision): keyof typeof OUTCOMES {
  return asks ? "ask" : verdict;
}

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
      const summary = OUTCOMES[outcomeOf(decision)].title;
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
    packBar(workspace),
    h(
      "div",
      { class: "pane-body stack scroll" },
      h("div", { class: "prompt" }, command),
      h("div", { class: "examples", role: "group", "aria-label": "Examples" }, ...examples),
      result,
      h("p", { class: "muted" }, ...prose(UNKNOWN)),
    ),
  );
  return pane;
}

function detailOf({ delivery }: Workspace, { verdict, asks, discards, denials }: GuardDecision): string {
  if (asks) {
    return `${harnessList(delivery.asking)} can ask you. In the others, or with nobody there, it is denied.`;
  }
  if (verdict === "deny") return `It breaks ${count(denials.length, "rule")}.`;
  return discards
    ? "Unsaved work is saved first."
    : "No rule objects. The harness's own permissions still apply.";
}

function describe(workspace: Workspace, decision: GuardDecision): Child[] {
  const { verdict, asks, discards, denials, problems, message } = decision;
  const outcome = outcomeOf(decision);
  const { title, symbol } = OUTCOMES[outcome];
  const detail = h("span", { class: "muted" }, detailOf(workspace, decision));
  return [
    h(
      "div",
      { class: `verdict ${outcome}` },
      h("div", { class: "row" }, icon(symbol), h("h3", {}, title), detail),
      ...denials.map((denial) => denialTable(workspace, denial)),
      discards && h("dl", {}, h("dt", {}, "Rescue"), h("dd", {}, ...prose(RESCUE))),
    ),
    ...problems.map((problem) =>
      errorCallout({ ...problem, path: problem.path && workspace.inHome(problem.path) }),
    ),
    verdict === "deny" &&
      h(
        "div",
        {},
        h("h3", {}, asks ? "What you are asked" : "What the agent is told"),
        h("pre", { class: "told path" }, message),
      ),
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
      denial.pack && h("span", { class: "muted" }, ` from the pack ${denial.pack}`),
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
