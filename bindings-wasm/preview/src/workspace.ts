import { type ContractPreview, type Harness, Machine, type PreviewFile, type Snapshot } from "./engine";

interface Events {
  /** The `preview` has been computed again. */
  changed: () => void;
  /** Another file is open, or the user asked for a line of this one. */
  opened: (line: number | undefined) => void;
  /** The cursor is on this line of the open file. */
  moved: (line: number) => void;
}

/** The home being edited. It lives in the engine's memory, and every view draws from here. */
export class Workspace {
  readonly machine: Machine;
  harness: Harness = "claude";
  preview: ContractPreview;
  openFile: PreviewFile | undefined;
  /** Whether closing the page would lose something. */
  hasUnsavedEdits = false;
  readonly #home: string;
  readonly #texts: Map<string, string>;
  readonly #listeners: { [Name in keyof Events]: Events[Name][] } = { changed: [], opened: [], moved: [] };

  constructor(snapshot: Snapshot) {
    this.machine = new Machine(snapshot.context);
    this.#home = `${snapshot.context.home}/`;
    this.#texts = new Map(Object.entries(snapshot.files));
    for (const [path, text] of this.#texts) this.machine.write(this.#home + path, text);
    this.preview = this.#compose();
  }

  on<Name extends keyof Events>(name: Name, listener: Events[Name]): void {
    this.#listeners[name].push(listener);
  }

  text(path: string): string {
    return this.#texts.get(path) ?? "";
  }

  file(path: string): PreviewFile | undefined {
    return this.preview.files.find((file) => file.path === path);
  }

  /** The path in the home of one of the engine's absolute paths. */
  inHome(path: string): string {
    return path.startsWith(this.#home) ? path.slice(this.#home.length) : path;
  }

  setHarness(harness: Harness): void {
    this.harness = harness;
    this.refresh();
  }

  open(path: string, line?: number): void {
    this.openFile = this.file(path) ?? this.openFile;
    for (const listener of this.#listeners.opened) listener(line);
  }

  moveTo(line: number): void {
    for (const listener of this.#listeners.moved) listener(line);
  }

  write(path: string, text: string): void {
    this.machine.write(this.#home + path, text);
    this.#texts.set(path, text);
    this.hasUnsavedEdits = true;
    this.refresh();
  }

  /** Adds a file, or throws the core's error if the core refuses the name. */
  add(name: string): void {
    const { path, text } = this.machine.call("previewNewFile", { path: name });
    this.write(path, text);
    this.open(path, 1);
  }

  remove(path: string): void {
    this.machine.remove(this.#home + path);
    this.#texts.delete(path);
    this.refresh();
  }

  refresh(): void {
    this.preview = this.#compose();
    for (const listener of this.#listeners.changed) listener();
    if (this.openFile && this.file(this.openFile.path)) return;
    // Another harness's note takes the place of the open one. If there is none, the persona opens.
    const { files } = this.preview;
    const ofKind = (kind: unknown): PreviewFile | undefined => files.find((file) => file.kind === kind);
    const next = ofKind(this.openFile?.kind ?? undefined) ?? ofKind("persona") ?? files[0];
    if (next) this.open(next.path);
  }

  #compose(): ContractPreview {
    return this.machine.call("previewContract", { harness: this.harness });
  }
}
