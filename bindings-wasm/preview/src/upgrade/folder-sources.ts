import type { Folder, Item } from "./folder";

type DroppedItem = DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemHandle | null> };

/** The first folder of a drop. Call it during the event, after which the browser withdraws the items. */
export function dropped(transfer: DataTransfer): Folder | undefined {
  const items: DroppedItem[] = Array.from(transfer.items);
  const item = items.find((candidate) => candidate.webkitGetAsEntry()?.isDirectory);
  const entry = item?.webkitGetAsEntry();
  if (!item || !entry) return undefined;
  // In a page that was opened from disk, Chromium can list a folder's handle but not its entry.
  const handle = location.protocol === "file:" ? item.getAsFileSystemHandle?.() : undefined;
  if (!handle) return fromDirectory(entry as FileSystemDirectoryEntry);
  const list = async (): Promise<Item[]> => {
    // Chromium withholds the handle of what it counts as a system folder, such as any in `~/.config`.
    const folder = await handle.catch(() => null);
    if (folder instanceof FileSystemDirectoryHandle) return listHandle(folder);
    throw new Error("the browser keeps a page on disk from opening this drop; use “Choose a folder” instead");
  };
  return { name: entry.name, list };
}

async function listHandle(folder: FileSystemDirectoryHandle): Promise<Item[]> {
  const items: Item[] = [];
  for await (const handle of folder.values()) {
    const { name } = handle;
    items.push(
      handle.kind === "directory"
        ? { name, list: () => listHandle(handle) }
        : { name, open: () => handle.getFile() },
    );
  }
  return items;
}

function fromDirectory(directory: FileSystemDirectoryEntry): Folder {
  const list = async (): Promise<Item[]> => {
    const reader = directory.createReader();
    const items: Item[] = [];
    // Entries come in batches, and an empty one is the last.
    for (;;) {
      const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
        reader.readEntries(resolve, reject),
      );
      if (batch.length === 0) return items;
      items.push(...batch.map(fromEntry));
    }
  };
  return { name: directory.name, list };
}

function fromEntry(entry: FileSystemEntry): Item {
  if (entry.isDirectory) return fromDirectory(entry as FileSystemDirectoryEntry);
  const open = (): Promise<File> =>
    new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
  return { name: entry.name, open };
}

/** The folder chosen in a file input, for which the browser gives a flat list of unopened files. */
export function picked(files: File[]): Folder | undefined {
  const [root] = children(files, 0);
  return root && "list" in root ? root : undefined;
}

function children(files: File[], depth: number): Item[] {
  const byName = Map.groupBy(files, (file) => file.webkitRelativePath.split("/")[depth] ?? "");
  return Array.from(byName, ([name, inside]): Item => {
    const file = inside.find((candidate) => candidate.webkitRelativePath.split("/").length === depth + 1);
    return file ? { name, open: async () => file } : { name, list: async () => children(inside, depth + 1) };
  });
}
