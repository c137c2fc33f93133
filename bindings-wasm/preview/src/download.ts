import { strToU8, type Zippable, zipSync } from "fflate";
import type { Snapshot } from "./engine";
import { h } from "./ui/dom";
import { toast } from "./ui/toast";
import type { Workspace } from "./workspace";

const UNIX = 3;
const PRIVATE_FILE = 0o100600;

/** Offers the user's own files as a zip archive that unpacks over a home. It omits unchanged files. */
export function downloadFiles(workspace: Workspace, snapshot: Snapshot): void {
  const files: Zippable = {};
  for (const { path, editInstead } of workspace.preview.files) {
    const text = workspace.text(path);
    if (editInstead === null && (snapshot.sample || text !== snapshot.files[path]))
      files[path] = strToU8(text);
  }
  if (Object.keys(files).length === 0) {
    toast("You have not added or changed a file here.");
    return;
  }
  const archive = zipSync(files, { os: UNIX, attrs: PRIVATE_FILE << 16 });
  const href = URL.createObjectURL(new Blob([archive.slice()], { type: "application/zip" }));
  h("a", { href, download: "mosaic-files.zip" }).click();
  workspace.hasUnsavedEdits = false;
}
