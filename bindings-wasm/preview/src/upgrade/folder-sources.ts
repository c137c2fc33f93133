import type { Folder, Item } from "./folder";

/** The first folder of a drop. Call it during the event, after which the browser withdraws the items. */
export function dropped(transfer: DataTransfer): Folder | undefined {
  const entry = Array.from(transfer.items, (item) => item.webkitGetAsEntry()).find(
    (item) => item?.isDirectory,
  );
  return entry ? fromDirectory(entry as FileSystemDirectoryEntry) : undefined;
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
