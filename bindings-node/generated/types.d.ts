// Generated from the Rust types by `cargo run -p mosaic-declarations`.

/** Every operation, by name. */
export interface Operations {
  init: { request: InitRequest; response: ChangeReport };
  upgrade: { request: UpgradeRequest; response: ChangeReport };
  history: { request: HistoryRequest; response: History };
  undo: { request: UndoRequest; response: ChangeReport };
  compose: { request: ComposeRequest; response: Contract };
  configShow: { request: ConfigShowRequest; response: Config };
  configGet: { request: ConfigGetRequest; response: ConfigValue };
  configSet: { request: ConfigSetRequest; response: ChangeReport };
  configPath: { request: ConfigPathRequest; response: ConfigPath };
  launchPlan: { request: LaunchRequest; response: LaunchPlan };
  link: { request: LinkRequest; response: LinkReport };
  unlink: { request: UnlinkRequest; response: LinkReport };
  uninstall: { request: UninstallRequest; response: UninstallReport };
  hook: { request: HookRequest; response: HookReply };
  doctor: { request: DoctorRequest; response: DoctorReport };
}

/** An operation's response, and what the user should hear besides. */
export type Reply<Response> = Response & { notices: Array<Notice> };

export type Action = "install" | "upgrade" | "migrate" | "init" | "config" | "repair" | "undo" | "uninstall";

export type Budget = {
  tokens: number;
};

export type ChangeReport = {
  action: Action;
  home: string;
  /** Whether there is anything to write. Mosaic's own records count, though they make no step. */
  changed: boolean;
  /** The change's number in the history, once it is made. */
  transaction: number | null;
  /** The number of the change that an undo reverts. */
  undoes: number | null;
  steps: Array<Step>;
  /** In a dry run, what is left alone. A folder stands for all that is in it, and ends in `/`. */
  kept: Array<Step>;
};

/** Composes the contract that a launch of the harness delivers. */
export type ComposeRequest = {
  harness: Harness;
};

export type Config = {
  soul: { [key in string]: JsonValue };
  user: { [key in string]: JsonValue };
  tools: { [key in string]: JsonValue };
  settings: Settings;
};

/** Reads one field, such as `soul.agentName` or `budget.tokens`, or a whole section, such as `user`. */
export type ConfigGetRequest = {
  key: string;
};

export type ConfigPath = {
  path: string;
  /** Whether the framework is installed and there is a persona. */
  initialized: boolean;
};

/** Finds the home, or one section's file in it. It takes no lock, so it never waits. */
export type ConfigPathRequest = {
  section?: ConfigSection | null | undefined;
};

/** One of the files that `config` reads and writes. */
export type ConfigSection = "soul" | "user" | "tools" | "settings";

/** Changes the given fields in one transaction, keeping every hand edit and comment. `null` clears a field. */
export type ConfigSetRequest = {
  /** By key. */
  values: { [key in string]: JsonValue };
  dryRun?: boolean | undefined;
};

/** Reads every field. */
export type ConfigShowRequest = Record<symbol, never>;

export type ConfigValue = {
  /** `null` where the field is blank. */
  value: JsonValue;
};

export type Context = {
  /** The Mosaic home, where the caller names it. Otherwise it follows from `env`. */
  home?: string | null | undefined;
  env?: { [key in string]: string } | undefined;
  cwd?: string | undefined;
  /** Seconds since the Unix epoch. */
  now?: number | null | undefined;
  /** The native `mosaic` binary, of which hooks call a copy. */
  program?: string | null | undefined;
};

export type Contract = {
  harness: Harness;
  text: string;
  /** Of the whole text, labels included. */
  size: Size;
  /** The source map. What lies between these spans is the composer's own. */
  layers: Array<Span>;
};

export type Cost = {
  harness: Harness;
  /** An estimate: the sum of the parts. */
  tokens: number;
  overBudget: boolean;
  parts: Array<CostPart>;
};

export type CostOrigin = "framework" | "user" | "global" | "project";

export type CostPart = {
  origin: CostOrigin;
  /** Set for a layer of the contract. */
  layer: LayerKind | null;
  /** `None` for the labels that the composer adds. */
  path: string | null;
  size: Size;
};

export type DoctorReport = {
  home: string;
  /** Whether there is no warning and no error. */
  passed: boolean;
  /** The gravest first. */
  findings: Array<Finding>;
  /** In estimated tokens, from `mosaic.toml`. */
  budget: number;
  costs: Array<Cost>;
  /** What `fix` did to the home. The findings are those that remain. */
  repair: ChangeReport | null;
};

/** Checks the home, the harnesses and the repository in the working folder. */
export type DoctorRequest = {
  /** First repair what is Mosaic's own. The user's prose is never edited. */
  fix?: boolean | undefined;
  /** With `fix`, only plan the repair. */
  dryRun?: boolean | undefined;
  /** Leave out the harnesses and the repository. */
  homeOnly?: boolean | undefined;
};

/** What went wrong, for programs. Codes are never renamed; messages may be reworded. */
export type ErrorCode =
  | "io"
  | "not-found"
  | "already-exists"
  | "permission-denied"
  | "disk-full"
  | "not-a-file"
  | "not-a-folder"
  | "broken-link"
  | "too-large"
  | "invalid-request"
  | "invalid-path"
  | "invalid-encoding"
  | "invalid-toml"
  | "invalid-json"
  | "invalid-value"
  | "unknown-key"
  | "path-collision"
  | "source-missing"
  | "source-invalid"
  | "no-home"
  | "not-installed"
  | "not-initialized"
  | "wrong-folder"
  | "symlinked-folder"
  | "newer-format"
  | "state-damaged"
  | "changed-meanwhile"
  | "constitution-altered"
  | "layer-missing"
  | "nothing-to-undo"
  | "undo-conflict"
  | "unknown-harness"
  | "harness-missing"
  | "link-required"
  | "consent-required"
  | "block-damaged"
  | "invalid-policy"
  | "internal";

export type ErrorData = {
  code: ErrorCode;
  message: string;
  path: string | null;
  line: number | null;
  hint: string | null;
};

/** The three parts join into the line. */
export type Excerpt = {
  before: string;
  marked: string;
  after: string;
};

export type Finding = {
  code: FindingCode;
  severity: Severity;
  path: string | null;
  /** Counted from 1. */
  line: number | null;
  /** In characters, counted from 1. */
  column: number | null;
  /** The harness that it concerns, if only one. */
  harness: Harness | null;
  message: string;
  /** What to do about it. */
  fix: string;
  /** Whether `doctor --fix` mends it. */
  fixable: boolean;
  excerpt: Excerpt | null;
  /** A unified diff in which added lines are the user's. Secrets are masked. */
  diff: string | null;
};

/** What was found, for programs. Codes are never renamed; messages may be reworded. */
export type FindingCode =
  | "unreadable"
  | "secret"
  | "hidden-unicode"
  | "template-field"
  | "unknown-gate"
  | "policy-invalid"
  | "not-installed"
  | "not-initialized"
  | "settings-invalid"
  | "constitution-altered"
  | "framework-edited"
  | "framework-missing"
  | "framework-outdated"
  | "source-invalid"
  | "saved-edit"
  | "migration-backup"
  | "overlay-unused"
  | "import-unexpanded"
  | "gate-relaxed"
  | "over-budget"
  | "layer-long"
  | "harness-absent"
  | "harness-unlinked"
  | "harness-outdated"
  | "harness-broken"
  | "link-stale"
  | "link-shadowed"
  | "hook-broken"
  | "leftover-contract"
  | "leftover-path"
  | "leftover-rails"
  | "instructions-skipped"
  | "instructions-unwired"
  | "instructions-cut"
  | "instructions-twice"
  | "path-missing"
  | "home-path"
  | "persona-shipped"
  | "law-restated"
  | "adapter-pointer"
  | "framework-budget"
  | "denied-word"
  | "operator-name";

export type Harness = "claude" | "codex" | "opencode" | "pi" | "gemini" | "generic";

export type History = {
  transactions: Array<PastChange>;
};

/** Lists the changes that the home still remembers, newest first. */
export type HistoryRequest = Record<symbol, never>;

/** What a harness asks of `mosaic hook`. */
export type HookEvent = "refresh" | "contract" | "subagent";

export type HookReply = {
  /** What the hook prints. */
  output: string;
};

/** Answers a start hook, making the home ready first as a launch does. */
export type HookRequest = {
  harness: Harness;
  event: HookEvent;
  /** Which part of a subagent's law, counted from 1, for a harness that limits a hook's text. */
  part?: number | null | undefined;
};

/** Installs the framework and writes the persona and profile. Existing ones stay, unless `force` is set. */
export type InitRequest = {
  /** The agent's name. */
  name?: string | null | undefined;
  role?: string | null | undefined;
  style?: string | null | undefined;
  userName?: string | null | undefined;
  pronouns?: string | null | undefined;
  timezone?: string | null | undefined;
  /** Adopt the policy that only a person merges. */
  humanMerges?: boolean | undefined;
  /** Declare the sequential-thinking MCP server in `mosaic.toml`. */
  sequentialThinking?: boolean | undefined;
  /** Link the harnesses that are installed. */
  link?: boolean | undefined;
  /** Replace an existing persona and profile, saving them. */
  force?: boolean | undefined;
  dryRun?: boolean | undefined;
};

/** All four do the same safe upgrade; `reset` also sets the persona, profile and tool notes aside, saved. */
export type InstallAction = "fresh" | "keep" | "reconfigure" | "reset";

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type LaunchPlan = {
  harness: Harness;
  /** To be looked up on `PATH`. */
  program: string;
  args: Array<string>;
  /** Variables to set, beside the inherited ones. */
  env: { [key in string]: string };
  /** The text of each file that has to exist first, private to the user, and to last as long as the harness runs. */
  files: { [key in string]: string };
};

/** Makes the home and its links ready, as every launch does, and plans the launch. It starts nothing. */
export type LaunchRequest = {
  harness: Harness;
  /** The user's arguments for the harness. */
  args?: Array<string> | undefined;
  /** Skip the harness's permission prompts. The guard stays. */
  yolo?: boolean | undefined;
};

export type LayerKind =
  | "constitution"
  | "dispatcher"
  | "runtime"
  | "policy"
  | "persona"
  | "profile"
  | "tools";

export type LinkReport = {
  /** Those that are linked, or unlinked. */
  harnesses: Array<Harness>;
  /** Whether there is anything to write. What is in Mosaic's own state counts, though it makes no step. */
  changed: boolean;
  steps: Array<LinkStep>;
};

/** Makes harnesses get the contract, the guard and the MCP servers when they are started without Mosaic. */
export type LinkRequest = {
  /** By default, those that are installed. */
  harnesses?: Array<Harness> | undefined;
  /** Let the contract, which holds personal text, into a file in a git work tree. */
  allowGit?: boolean | undefined;
  dryRun?: boolean | undefined;
};

/** A change in a harness's configuration folder. */
export type LinkStep = {
  harness: Harness;
  path: string;
  kind: StepKind;
  /** In a dry run, the unified diff. */
  diff: string | null;
};

/** A server that the harness starts and speaks to over standard input and output. */
export type McpServer = {
  command: string;
  args: Array<string>;
  env: { [key in string]: string };
};

export type Notice = {
  code: NoticeCode;
  message: string;
  path: string | null;
};

export type NoticeCode =
  | "waiting"
  | "recovered"
  | "damaged"
  | "saved"
  | "review"
  | "skipped"
  | "pinned"
  | "repaired"
  | "upgraded"
  | "downgrade"
  | "outdated"
  | "not-initialized"
  | "delivery"
  | "policy";

export type PastChange = {
  id: number;
  action: Action;
  /** Seconds since the Unix epoch. */
  time: number | null;
  undoes: number | null;
  undoneBy: number | null;
  files: Array<PastStep>;
};

export type PastStep = {
  path: string;
  kind: StepKind;
};

export type Reason =
  | "new"
  | "missing"
  | "outdated"
  | "mode-changed"
  | "edited"
  | "unrecorded"
  | "symlink"
  | "dropped"
  | "dropped-edited"
  | "in-the-way"
  | "seeded"
  | "predecessor"
  | "carried-over"
  | "damaged"
  | "rendered"
  | "reset"
  | "adopted"
  | "configured"
  | "undone"
  | "current"
  | "yours"
  | "private"
  | "backup";

export type Settings = {
  format: number;
  budget: Budget;
  /** The MCP servers that every harness gets, by name. */
  mcp: { [key in string]: McpServer };
};

export type Severity = "note" | "guess" | "warning" | "error";

export type Size = {
  bytes: number;
  lines: number;
  /** An estimate. */
  tokens: number;
};

/** Where one file stands in the contract. It is there whole, so its line 1 is the contract's `line`. */
export type Span = {
  kind: LayerKind;
  /** In the home. */
  path: string;
  /** In UTF-8 bytes. */
  offset: number;
  /** Counted from 1. */
  line: number;
  size: Size;
};

export type Step = {
  path: string;
  kind: StepKind;
  reason: Reason;
  /** The reason in words. */
  explanation: string;
  /** Where in the home the bytes that were there are kept. */
  savedAs: string | null;
  /** In a dry run, the unified diff of a text file. */
  diff: string | null;
};

export type StepKind = "add" | "replace" | "remove" | "keep";

/** Reverts the newest change that is not yet undone, as a new transaction. Saved edits stay. */
export type UndoRequest = {
  dryRun?: boolean | undefined;
};

export type UninstallReport = {
  links: LinkReport;
  framework: ChangeReport;
  /** What stays at the top of the home because it is the user's, or holds something of theirs. */
  kept: Array<string>;
};

/** Unlinks every harness and removes the framework's files. Everything in the home that is the user's stays. */
export type UninstallRequest = {
  dryRun?: boolean | undefined;
};

/** Takes links back. The user's files return to how they were, with whatever the user changed since. */
export type UnlinkRequest = {
  /** By default, all that are linked. */
  harnesses?: Array<Harness> | undefined;
  dryRun?: boolean | undefined;
};

/** Installs, upgrades or migrates the home. The user's files stay, and edits to the framework's are saved. */
export type UpgradeRequest = {
  /** A folder laid out like `framework/`, or `builtin`. By default, the source that the home remembers. */
  source?: string | null | undefined;
  /** Have later upgrades use `source` too. */
  remember?: boolean | undefined;
  /** Also set the persona, profile and tool notes aside, saved. */
  reset?: boolean | undefined;
  dryRun?: boolean | undefined;
};
