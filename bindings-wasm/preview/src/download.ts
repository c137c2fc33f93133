import { strToU8, type Zippable, zipSync } from "fflate";
import { openDialog } from "./ui/dialog";
import { type Child, h } from "./ui/dom";
import { toast } from "./ui/toast";
import type { Workspace } from "./workspace";

const ARCHIVE = "mosaic-files.zip";
const UNIX = 3;
const PRIVATE_FILE = 0o100600;

/** Gives the action that offers the user's changes as an archive, and says how to make a home equal the page. */
export function downloader(workspace: Workspace): () => void {
  // An earlier archive may have been unpacked, so a file that was in one is in every later one.
  const delivered = new Set<string>();
  workspace.on("loaded", () => delivered.clear());
  return () => {
    const { files: original } = workspace.original;
    const own = workspace.files.filter(({ editInstead }) => editInstead === null);
    const changed = own
      .map(({ path }) => path)
      .filter((path) => delivered.has(path) || workspace.text(path) !== original[path]);
    const inHome = workspace.name === undefined ? [] : Object.keys(original);
    const removed = [...new Set([...inHome, ...delivered])].filter((path) => !workspace.has(path));
    workspace.hasUnsavedEdits = false;
    if (changed.length + removed.length === 0) {
      toast("You have not added or changed a file here.");
      return;
    }
    if (changed.length > 0) offerArchive(workspace, changed);
    for (const path of changed) delivered.add(path);
    const steps = [...unpacking(workspace, changed), ...listed("Delete these there yourself:", removed)];
    openDialog("Keep your changes", h("div", { class: "stack" }, ...steps));
  };
}

function offerArchive(workspace: Workspace, paths: string[]): void {
  const files: Zippable = {};
  for (const path of paths) {
    const text = workspace.text(path);
    const asSaved = workspace.original.asSaved[path];
    files[path] = asSaved
      ? Uint8Array.from(workspace.machine.call("previewSaveFile", { text, asSaved }).bytes)
      : strToU8(text);
  }
  const archive = zipSync(files, { os: UNIX, attrs: PRIVATE_FILE << 16 });
  const href = URL.createObjectURL(new Blob([archive.slice()], { type: "application/zip" }));
  h("a", { href, download: ARCHIVE }).click();
}

function unpacking({ name }: Workspace, paths: string[]): Child[] {
  if (paths.length === 0)
    return [h("p", {}, "You only removed files, so there is nothing to unpack in your home.")];
  const isSample = name === undefined;
  return [
    ...listed(`${ARCHIVE} holds:`, paths),
    h("p", {}, "Unpack it over your home:"),
    h("pre", { class: "told path" }, `unzip ${isSample ? "-n" : "-o"} ${ARCHIVE} -d "$(mosaic config path)"`),
    isSample &&
      h("p", {}, "These come from the sample, so the command leaves a file that you already have alone."),
  ];
}

function listed(title: string, paths: string[]): Child[] {
  if (paths.length === 0) return [];
  return [h("p", {}, title), h("ul", {}, ...paths.map((path) => h("li", { class: "path" }, path)))];
}
