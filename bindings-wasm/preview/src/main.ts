import { findInContract } from "./editor/find";
import { embedded, unpacked } from "./embedded";
import { type FileGroup, load, Machine, type Snapshot } from "./engine";
import { header } from "./header";
import { errorCallout } from "./ui/callout";
import { h } from "./ui/dom";
import { icon } from "./ui/icons";
import { toasts } from "./ui/toast";
import { upgradeView } from "./upgrade/view";
import { contractPane } from "./workbench/contract-pane";
import { deliveryPane } from "./workbench/delivery-pane";
import { editorPane } from "./workbench/editor-pane";
import { fileList } from "./workbench/file-list";
import { guardPane } from "./workbench/guard-pane";
import { Workspace } from "./workspace";

const VIEWS = { contract: "Contract", delivery: "Delivery", guard: "Guard", upgrade: "Upgrade" };
type View = keyof typeof VIEWS;
/** Each view opens beside a file that is relevant to it. */
const GROUPS: Partial<Record<View, FileGroup>> = { contract: "layers", delivery: "items", guard: "rules" };

function draw(snapshot: Snapshot): void {
  const workspace = new Workspace(snapshot);
  const contract = contractPane(workspace);
  const delivery = deliveryPane(workspace);
  const guard = guardPane(workspace);
  const upgrade = upgradeView(workspace, snapshot);
  const workbench = h(
    "div",
    { class: "workbench" },
    fileList(workspace),
    editorPane(workspace),
    contract,
    delivery,
    guard,
  );
  const views = Object.keys(VIEWS) as View[];
  const links = views.map((view) => h("a", { href: `#${view}` }, icon(view), VIEWS[view]));

  const route = (): void => {
    const current = views.find((view) => location.hash === `#${view}`) ?? "contract";
    for (const link of links) link.ariaCurrent = link.hash === `#${current}` ? "page" : null;
    workbench.hidden = current === "upgrade";
    upgrade.hidden = current !== "upgrade";
    contract.hidden = current !== "contract";
    delivery.hidden = current !== "delivery";
    guard.hidden = current !== "guard";
    workspace.refresh();
    const file = workspace.files.find(({ group }) => group === GROUPS[current]);
    if (file && workspace.openFile?.group !== file.group) workspace.open(file.path);
  };

  const navigation = h("nav", { "aria-label": "Views" }, ...links);
  document.body.append(header(workspace, navigation), h("main", {}, workbench, upgrade), toasts);
  route();
  addEventListener("hashchange", route);
  addEventListener("keydown", findInContract);
  addEventListener("beforeunload", (event) => {
    if (workspace.hasUnsavedEdits) event.preventDefault();
  });
}

async function start(): Promise<void> {
  await load(await unpacked("engine").arrayBuffer());
  const own: Snapshot | null = JSON.parse(embedded("snapshot"));
  draw(own ?? new Machine().call("previewSnapshot", { sample: true }));
}

start().catch((error: unknown) => {
  const title = h("h1", {}, "The preview could not start");
  document.body.append(
    h("main", { class: "chooser" }, h("div", { class: "stack" }, title, errorCallout(error))),
  );
});
