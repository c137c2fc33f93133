import { strToU8, type Zippable, zipSync } from "fflate";
import { h } from "./ui/dom";
import type { Workspace } from "./workspace";

const UNIX = 3;
const PRIVATE_FILE = 0o100600;

/** Offers the user's own files as a zip archive that unpacks over a home. */
export function downloadFiles(workspace: Workspace): void {
  const files: Zippable = {};
  for (const { path, editInstead } of workspace.preview.files) {
    if (editInstead === null) files[path] = strToU8(workspace.text(path));
  }
  const archive = zipSync(files, { os: UNIX, attrs: PRIVATE_FILE << 16 });
  const href = URL.createObjectURL(new Blob([archive.slice()], { type: "application/zip" }));
  h("a", { href, download: "mosaic-files.zip" }).click();
  workspace.hasUnsavedEdits = false;
}
