// The same homes, commands and folders go through the page and through the binary, which have to agree.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  chooseFolder,
  copyContract,
  goTo,
  newUser,
  PAGE,
  pickHarness,
  planRows,
  rowsOf,
  useBrowser,
  userWith,
  verdictOn,
  writeTree,
} from "./browser.mjs";

const open = useBrowser();

const COMMANDS = {
  "ls -la": "Allowed",
  "rm -rf *": "Allowed",
  "rm -rf ../.config": "Denied",
  "rm ~/.config/mosaic/templates/*": "Denied",
  "rm ~/.config/mosaic/nothing/*": "Allowed",
  "echo x > ~/.config/mosaic/packs/team/policy/deploys.md": "Denied",
  "git commit --no-verify -m x": "Denied",
  "git push --force origin main": "Denied",
  "git push origin feature": "Asks first",
  "git reset --hard": "Allowed, with a rescue",
  "git clean -fd && git push origin feature": "Asks first, with a rescue",
  "ship it": "Denied",
  "deploy production": "Denied",
  "invoice all": "Allowed",
};

const rule = (id) =>
  `[[rule]]\nid = "${id}"\ngate = "pipeline"\nreason = "No."\ninstead = "Wait."\nmatch = [{ command = ["${id}"] }]\n`;
const skill = (name, more = "") => `---\nname: ${name}\ndescription: Does ${name}.\n${more}---\nDo it.\n`;

/** Has each kind of item, a secret in each place that may hold one, and packs that are trusted, scoped and built in. */
function livedIn() {
  const user = userWith({
    "policy/mine.toml": rule("ship"),
    "instructions/style.md": "Short functions.\n",
    "instructions/sql.md": "---\npaths: ['*.sql']\n---\nQuote names.\n",
    "skills/plain/SKILL.md": skill("plain"),
    "skills/plain/key.txt": "SECRET-TEXT",
    "skills/tuned/SKILL.md": `\uFEFF${skill("tuned", "model: opus\n").replaceAll("\n", "\r\n")}`,
    "commands/git/sync.md": "Sync: !`git status`\n",
    "agents/db.md": skill("db", "tools: Read\nmcpServers:\n  db: {command: db, env: {KEY: SECRET-TEXT}}\n"),
    "mosaic.toml": `[mcp.docs]\ncommand = "docs"\nargs = ["--key", "SECRET-TEXT"]\nharnesses = ["claude"]
      [mcp.tracker]\nurl = "https://example.com/SECRET-TEXT"\nheaders = { A = "SECRET-TEXT", B = "SECRET-TEXT \${KEY}", C = "$SECRET-TEXT" }\n`,
    "mosaic.local.toml": '[mcp.docs]\nenv = { KEY = "SECRET-TEXT" }\n',
  });
  writeTree(user.folder, {
    "project/.keep": "",
    "team/pack.toml": '[mcp.team]\ncommand = "team"\nargs = ["SECRET-TEXT"]\n',
    "team/policy/deploys.md": "Only CI deploys.\n",
    "team/policy/deploys.toml": rule("deploy"),
    "team/skills/trusted/SKILL.md": skill("trusted", "allowed-tools: Bash\n"),
    "stranger/skills/untrusted/SKILL.md": skill("untrusted", "allowed-tools: Bash\n"),
    "client/policy/invoices.md": "Never send an invoice.\n",
    "client/policy/invoices.toml": rule("invoice"),
    "client/skills/bill/SKILL.md": skill("bill"),
  });
  user.mosaic("pack", "add", "./team", "--trust");
  user.mosaic("pack", "add", "./stranger");
  user.mosaic("pack", "add", "./client", "--when-dir", "client");
  user.mosaic("pack", "add", "builtin:ask-before-push");
  return user;
}

const user = livedIn();
const harnesses = user.harnesses();
// Chromium may leave out of a chosen folder the skills that a link leads to, as the page says of a linked home.
const unlinked = join(user.folder, "copy/mosaic");
cpSync(user.home, unlinked, { recursive: true });
user.mosaic("link", ...harnesses.filter((name) => name !== "generic"));
const ask = (folder, ...words) => JSON.parse(user.run(words, {}, join(user.folder, folder)).stdout);

/** What the binary says in a folder, in the form of `shownBy`. */
function saidIn(folder) {
  const reasons = ({ fit }) => fit.parts?.join("; ") ?? fit.reason ?? [];
  const item = ({ kind, name, pack, fits }) => ({
    title: `${kind} ${name}${pack ? ` from the pack ${pack}` : ""}`,
    states: fits.map(({ fit }) => fit.state),
    reasons: [...new Set(fits.flatMap(reasons))],
  });
  const { costs } = ask(folder, "doctor", "--json");
  const contract = (harness) => [
    user.run(["compose-contract", harness], {}, join(user.folder, folder)).stdout,
    costs.find((cost) => cost.harness === harness).tokens,
  ];
  return { contracts: harnesses.map(contract), items: ask(folder, "status", "--json").assets.map(item) };
}

async function shownBy(page) {
  await goTo(page, "Contract");
  const contracts = [];
  for (const harness of harnesses) {
    await pickHarness(page, harness);
    const tokens = Number((await page.locator(".total strong").innerText()).replace(/\D/g, ""));
    contracts.push([await copyContract(page), tokens]);
  }
  await goTo(page, "Delivery");
  const items = await page.locator(".item").evaluateAll((cards) =>
    cards.map((card) => ({
      title: card.querySelector(".title").textContent,
      states: Array.from(card.querySelectorAll(".fits li"), (mark) => mark.className),
      reasons: Array.from(card.querySelectorAll(".remark"), (remark) =>
        Array.from(remark.childNodes, (node) =>
          node.nodeName === "CODE" ? `\`${node.textContent}\`` : node.textContent,
        )
          .join("")
          .replace(/^.*?: (arrives without|unsupported, because) /, ""),
      ),
    })),
  );
  return { contracts, items };
}

const outside = saidIn("project");
const inside = saidIn("client");
const verdicts = Object.keys(COMMANDS).map((command) => {
  const { verdict, asks, discards, denials } = ask("project", "guard", "explain", "--json", "--", command);
  const title = asks ? "Asks first" : { allow: "Allowed", deny: "Denied" }[verdict];
  return [command, discards ? `${title}, with a rescue` : title, denials.map(({ rule }) => rule)];
});

async function choose(page, folder) {
  await chooseFolder(page, folder);
  await page.getByText(/^Reading /).waitFor({ state: "detached" });
}

const WAYS = {
  "`mosaic preview`": (t) => {
    const path = user.preview();
    assert.doesNotMatch(readFileSync(path, "utf8"), /SECRET-TEXT/);
    return open(t, path);
  },
  "a chosen folder": async (t) => {
    const page = await open(t, PAGE, { view: "upgrade" });
    await choose(page, unlinked);
    await page.getByText("Copy of mosaic").waitFor();
    await goTo(page, "Delivery");
    await page.getByText("mosaic.local.toml is never opened here").waitFor();
    return page;
  },
};

for (const [way, openHome] of Object.entries(WAYS)) {
  test(`with ${way}, each contract, cost, fit and verdict is the binary's`, async (t) => {
    const page = await openHome(t);
    assert.deepEqual(await shownBy(page), outside);
    assert.doesNotMatch(await page.locator("main").innerText(), /SECRET-TEXT/);

    await goTo(page, "Guard");
    const shown = [];
    for (const command of Object.keys(COMMANDS)) {
      const text = await verdictOn(page, command);
      const title = text.split("\n")[0];
      const rules = Array.from(text.matchAll(/^Rule\s+(\S+)/gm), ([, id]) => id);
      shown.push([command, /^Rescue$/m.test(text) ? `${title}, with a rescue` : title, rules]);
    }
    assert.deepEqual(shown, verdicts);
    assert.deepEqual(Object.fromEntries(shown), COMMANDS);

    await page.getByRole("checkbox", { name: "client" }).check();
    assert.match(await verdictOn(page, "invoice all"), /^Denied/);
    assert.deepEqual(await shownBy(page), inside);
    assert.equal(inside.items.length, outside.items.length + 1);
  });
}

test("each folder gets the binary's plan, or is no home to either", async (t) => {
  const folderWith = (files) => {
    const { folder } = newUser();
    writeTree(folder, files);
    return folder;
  };
  const folders = [
    ["a home in use", true, unlinked],
    ["an edited framework file", true, userWith({ "STANDARDS.md": "Edited.\n" }).home],
    ["a layer in Latin-1", true, userWith({ "USER.md": Buffer.from("Zo\xeb\n", "latin1") }).home],
    [
      "version 2",
      true,
      folderWith({ ".framework-version": "2\n", "AGENTS.md": "Old.\n", "guides/a.md": "A.\n" }),
    ],
    ["a repository", false, folderWith({ "AGENTS.md": "Ours.\n", "src/main.rs": "" })],
    ["documents", false, folderWith({ "letter.txt": "" })],
    ["the folder above a home", false, join(userWith({}).home, "..")],
  ];
  const page = await open(t, PAGE, { view: "upgrade" });
  for (const [name, isHome, folder] of folders) {
    const { stdout } = user.run(["--home", folder, "upgrade", "--dry-run", "--json"]);
    const plan = JSON.parse(stdout);
    const said =
      plan.error?.code === "wrong-folder" || plan.action === "install" ? "no home" : planRows(plan);
    await choose(page, folder);
    const isRefused = await page.getByText("this folder is not a Mosaic home").isVisible();
    assert.deepEqual([isRefused ? "no home" : await rowsOf(page), !isRefused], [said, isHome], name);
  }
});
