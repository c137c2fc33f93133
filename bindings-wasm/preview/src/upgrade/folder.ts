import type { FolderEntry, Machine, UpgradePreview } from "../engine";

/** Something in a folder that the user gave. Holding one reads nothing. */
export type Item = Folder | { name: string; open(): Promise<File> };

export interface Folder {
  name: string;
  list(): Promise<Item[]>;
}

/** Lists and reads what the core asks for, and nothing else, until it has a plan. */
export async function rehearse(machine: Machine, root: Folder): Promise<UpgradePreview> {
  const items = new Map<string, Item>();
  const known = new Map<string, FolderEntry>();
  const list = async (folder: Folder, prefix: string): Promise<void> => {
    for (const item of await folder.list()) {
      items.set(prefix + item.name, item);
      known.set(prefix + item.name, "list" in item ? "folder" : "file");
    }
  };

  await list(root, "");
  for (;;) {
    const progress = machine.call("previewUpgrade", { folder: Object.fromEntries(known) });
    if (progress.state === "ready") return progress.upgrade;
    const { needs } = progress;
    for (const path of [...needs.list, ...needs.read]) {
      const item = items.get(path);
      try {
        if (!item) throw new Error("it is not in the folder");
        if ("list" in item) await list(item, `${path}/`);
        known.set(path, "list" in item ? "listed" : await contents(await item.open(), needs.mostBytes));
      } catch (cause) {
        throw new Error(`the browser cannot read ${path}: ${cause instanceof Error ? cause.message : cause}`);
      }
    }
  }
}

async function contents(file: File, mostBytes: number): Promise<FolderEntry> {
  const bytes = new Uint8Array(await file.slice(0, mostBytes).arrayBuffer());
  try {
    return { text: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes) };
  } catch {
    return { bytes: Array.from(bytes) };
  }
}
