import {
  type ContractPreview,
  type DeliveryPreview,
  type Finding,
  type Harness,
  type HomeCopy,
  Machine,
  type PreviewFile,
  type Snapshot,
} from "./engine";

interface Events {
  /** Another home has taken the place of the last. */
  loaded: () => void;
  /** The `delivery` has been computed again. */
  delivered: () => void;
  /** The `preview` has been computed again. */
  changed: () => void;
  /** Another file is open, or the user asked for a line of this one. */
  opened: (line: number | undefined) => void;
  /** The cursor is on this line of the open file. */
  moved: (line: number) => void;
}

function machineHolding({ context, files, asSaved, otherFiles }: HomeCopy): Machine {
  const machine = new Machine(context);
  for (const path of otherFiles) machine.write(`${context.home}/${path}`, "");
  for (const [path, text] of Object.entries(files)) {
    const bytes = asSaved[path];
    machine.write(`${context.home}/${path}`, bytes ? Uint8Array.from(bytes) : text);
  }
  return machine;
}

/** The home being edited. It lives in the engine's memory, and every view draws from here. */
export class Workspace {
  machine: Machine;
  /** The home as it was before any edit. */
  original: HomeCopy;
  /** What to call the home, or `undefined` for the sample. */
  name: string | undefined;
  harness: Harness = "claude";
  preview: ContractPreview;
  /** It reads every skill, so it is computed only after a change that bears on it. */
  delivery: DeliveryPreview;
  openFile: PreviewFile | undefined;
  /** Whether closing the page would lose something. */
  hasUnsavedEdits = false;
  #texts: Map<string, string>;
  readonly #listeners: { [Name in keyof Events]: Events[Name][] } = {
    loaded: [],
    delivered: [],
    changed: [],
    opened: [],
    moved: [],
  };

  constructor(snapshot: Snapshot) {
    this.original = snapshot;
    this.name = snapshot.sample ? undefined : snapshot.home;
    this.machine = machineHolding(snapshot);
    this.#texts = new Map(Object.entries(snapshot.files));
    this.delivery = this.machine.call("previewDelivery", {});
    this.preview = this.#compose();
  }

  get #home(): string {
    return `${this.original.context.home}/`;
  }

  load(name: string, copy: HomeCopy): void {
    this.original = copy;
    this.name = name;
    this.machine = machineHolding(copy);
    this.#texts = new Map(Object.entries(copy.files));
    for (const listener of this.#listeners.loaded) listener();
    this.refresh({ withDelivery: true });
    if (this.openFile) this.open(this.openFile.path);
  }

  on<Name extends keyof Events>(name: Name, listener: Events[Name]): void {
    this.#listeners[name].push(listener);
  }

  has(path: string): boolean {
    return this.#texts.has(path);
  }

  text(path: string): string {
    return this.#texts.get(path) ?? "";
  }

  get files(): PreviewFile[] {
    return [...this.preview.files, ...this.delivery.files];
  }

  get findings(): Finding[] {
    return [...this.preview.findings, ...this.delivery.findings];
  }

  file(path: string): PreviewFile | undefined {
    return this.files.find((file) => file.path === path);
  }

  /** The path in the home of one of the engine's absolute paths. */
  inHome(path: string): string {
    return path.startsWith(this.#home) ? path.slice(this.#home.length) : path;
  }

  setHarness(harness: Harness): void {
    this.harness = harness;
    this.refresh();
  }

  setScope(pack: string, holds: boolean): void {
    const { path, text } = this.machine.call("previewScope", { pack, holds });
    this.machine.write(this.#home + path, text);
    this.refresh({ withDelivery: true });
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
    this.refresh({ withDelivery: this.file(path)?.bearsOnDelivery ?? true });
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
    this.hasUnsavedEdits = true;
    this.refresh({ withDelivery: true });
  }

  refresh({ withDelivery = false } = {}): void {
    if (withDelivery) this.delivery = this.machine.call("previewDelivery", {});
    this.preview = this.#compose();
    if (withDelivery) for (const listener of this.#listeners.delivered) listener();
    for (const listener of this.#listeners.changed) listener();
    if (this.openFile && this.file(this.openFile.path)) return;
    // Another harness's note takes the place of the open one. If there is none, the persona opens.
    const { files } = this.preview;
    const ofKind = (kind: unknown): PreviewFile | undefined => files.find((file) => file.kind === kind);
    const next = ofKind(this.openFile?.kind ?? undefined) ?? ofKind("persona") ?? files[0];
    if (next) this.open(next.path);
  }

  #compose(): ContractPreview {
    return this.machine.call("previewContract", { harness: this.harness, listings: this.delivery.listings });
  }
}
