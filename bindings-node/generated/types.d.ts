// Generated from the Rust types by `cargo run -p mosaic-declarations`.

/** Every operation, by name. */
export interface Operations {
  init: { request: InitRequest; response: ChangeReport };
  importSetup: { request: ImportRequest; response: ImportReport };
  plan: { request: PlanRequest; response: ChangeReport };
  upgrade: { request: UpgradeRequest; response: ChangeReport };
  history: { request: HistoryRequest; response: History };
  undo: { request: UndoRequest; response: ChangeReport };
  compose: { request: ComposeRequest; response: Contract };
  configShow: { request: ConfigShowRequest; response: Config };
  configGet: { request: ConfigGetRequest; response: ConfigValue };
  configSet: { request: ConfigSetRequest; response: ChangeReport };
  configPath: { request: ConfigPathRequest; response: ConfigPath };
  packAdd: { request: PackAddRequest; response: PackReport };
  packUpdate: { request: PackUpdateRequest; response: PackReport };
  packInstall: { request: PackInstallRequest; response: PackReport };
  packList: { request: PackListRequest; response: PackList };
  packRemove: { request: PackRemoveRequest; response: PackReport };
  packNew: { request: PackNewRequest; response: NewPack };
  launchPlan: { request: LaunchRequest; response: LaunchPlan };
  link: { request: LinkRequest; response: LinkReport };
  unlink: { request: UnlinkRequest; response: LinkReport };
  hook: { request: HookRequest; response: HookReply };
  scopedInstructions: { request: ScopedInstructionsRequest; response: HookReply };
  uninstall: { request: UninstallRequest; response: UninstallReport };
  guard: { request: GuardRequest; response: GuardDecision };
  guardExplain: { request: GuardExplainRequest; response: GuardDecision };
  guardList: { request: GuardListRequest; response: RuleList };
  guardLog: { request: GuardLogRequest; response: GuardLog };
  guardAllow: { request: GuardAllowRequest; response: GuardEvent };
  rescueList: { request: RescueListRequest; response: RescueList };
  rescueShow: { request: RescueShowRequest; response: RescueReport };
  rescueRestore: { request: RescueRestoreRequest; response: RescueReport };
  status: { request: StatusRequest; response: StatusReport };
  doctor: { request: DoctorRequest; response: DoctorReport };
  doctorRepo: { request: DoctorRepoRequest; response: DoctorRepoReport };
  lint: { request: LintRequest; response: LintReport };
  bootstrap: { request: BootstrapRequest; response: BootstrapReport };
  previewSnapshot: { request: PreviewSnapshotRequest; response: Snapshot };
  previewContract: { request: PreviewContractRequest; response: ContractPreview };
  previewDelivery: { request: PreviewDeliveryRequest; response: DeliveryPreview };
  previewScope: { request: PreviewScopeRequest; response: NewFile };
  previewNewFile: { request: PreviewNewFileRequest; response: NewFile };
  previewSaveFile: { request: PreviewSaveFileRequest; response: PreviewFileBytes };
  previewUpgrade: { request: PreviewUpgradeRequest; response: UpgradeProgress };
}

/** An operation's response, and what the user should hear besides. */
export type Reply<Response> = Response & { notices: Array<Notice> };

export type Action =
  | "install"
  | "upgrade"
  | "migrate"
  | "init"
  | "config"
  | "repair"
  | "undo"
  | "uninstall"
  | "pack"
  | "import"
  | "link"
  | "unlink";

export type Assessment = {
  harness: Harness;
  /** The installed version, where npm's manifest or an earlier launch tells it. */
  version: string | null;
  link: LinkState;
  /** What `mosaic HARNESS` gets. */
  launched: Coverage;
  /** What the harness gets when it is started without Mosaic. */
  bare: Coverage;
  faults: Array<Fault>;
};

/** What Mosaic delivers besides the contract. */
export type AssetKind = "skill" | "command" | "subagent" | "instruction" | "server";

export type AssetRow = {
  kind: AssetKind;
  name: string;
  /** The pack that it comes from, unless it is the home's own. */
  pack: string | null;
  /** A server has no file of its own. */
  path: string | null;
  fits: Array<HarnessFit>;
};

export type BootstrapAction = "create" | "extend" | "link";

export type BootstrapReport = {
  dir: string;
  /** The harnesses that were provided for. */
  harnesses: Array<Harness>;
  /** Whether there was anything to write. */
  changed: boolean;
  steps: Array<BootstrapStep>;
  /** What still keeps a harness from getting `AGENTS.md` whole and once, and is not for Mosaic to change. */
  findings: Array<Finding>;
  /** The findings that `.mosaic/repository.toml` accepts. */
  accepted: Array<Finding>;
};

/** Sets a repository up. Files that are there keep their text, and a second run changes nothing. */
export type BootstrapRequest = {
  /** The repository's root. By default it is the working folder. */
  dir?: string | null | undefined;
  /**
   * The harnesses that the team uses, which the repository then remembers. By default they are those that it
   * remembers, or else all.
   */
  harnesses?: Array<Harness> | undefined;
  dryRun?: boolean | undefined;
};

export type BootstrapStep = {
  /** In the repository. */
  path: string;
  action: BootstrapAction;
  explanation: string;
  /** A unified diff; empty for a link. */
  diff: string;
};

export type Budget = {
  tokens: number;
};

export type BuiltinPack = {
  /** What `packAdd` takes, as in `builtin:human-merges`. */
  source: string;
  description: string | null;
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
  /** The new value for each key. */
  values: { [key in string]: JsonValue };
  dryRun?: boolean | undefined;
};

/** Reads every field. */
export type ConfigShowRequest = Record<symbol, never>;

export type ConfigValue = {
  /** The value, which is `null` if the field is blank. */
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
  /** The size of the whole text, labels included. */
  size: Size;
  /** The source map. What lies between these spans is the composer's own. */
  layers: Array<Span>;
};

export type ContractChange = {
  /** The layers as they stand, whether or not Mosaic would deliver them, under today's labels. */
  before: Contract;
  after: Contract;
  /** The unified diff between the two. */
  diff: string;
};

export type ContractPreview = {
  contract: Contract | null;
  /** Why there is no contract. */
  refusal: ErrorData | null;
  cost: PreviewCost;
  files: Array<PreviewFile>;
  /** Files that the user may want to add. */
  suggestions: Array<PreviewFile>;
  /** A finding has a path only if it is in one of `files`, and then it is the path in the home. */
  findings: Array<Finding>;
  gates: Array<PreviewGate>;
  /** The files that the contract names and does not hold, by the line that names each. */
  mentions: Array<PreviewMention>;
};

export type Cost = {
  harness: Harness;
  /** An estimate: the sum of the parts. */
  tokens: number;
  overBudget: boolean;
  parts: Array<CostPart>;
};

export type CostOrigin = "framework" | "user" | "global" | "project" | "listing";

export type CostPart = {
  origin: CostOrigin;
  /** The kind of layer, for a part of the contract. */
  layer: LayerKind | null;
  /** The labels that the composer adds have no path. */
  path: string | null;
  size: Size;
};

export type Coverage = {
  /** Whether the current contract reaches the model. */
  delivered: boolean;
  /** Whether the guard judges the agent's calls. */
  guarded: boolean;
};

export type DeliveryPreview = {
  items: Array<PreviewItem>;
  /** The list of skills and subagents that a harness sends with every request. `previewContract` takes these. */
  listings: { [key in Harness]?: Size };
  /** The files of the skills, commands and subagents, those with a mistake included. */
  files: Array<PreviewFile>;
  /** A finding has a path only if the page lists that file, and then it is the path in the home. */
  findings: Array<Finding>;
  /** Every installed pack, in the contract's order. */
  packs: Array<PreviewPack>;
  /** The harnesses in which the guard can ask a person who is at the terminal. The others get a denial. */
  asking: Array<Harness>;
};

export type DoctorRepoReport = {
  /** The repository's root. Outside a repository it is the working folder. */
  dir: string;
  /** Whether there is no warning and no error. */
  passed: boolean;
  /** The findings, with the gravest first. */
  findings: Array<Finding>;
  /** The findings that `.mosaic/repository.toml` accepts. */
  accepted: Array<Finding>;
  /** The instruction files, and what each of the team's harnesses does with them in the working folder. */
  instructions: Array<InstructionFile>;
};

/**
 * Checks the repository in the working folder: its instruction files, `.mosaic/`, and secrets in either. It needs
 * no home and no harness, and writes nothing.
 */
export type DoctorRepoRequest = Record<symbol, never>;

export type DoctorReport = {
  home: string;
  /** Whether there is no warning and no error. */
  passed: boolean;
  /** The findings, with the gravest first. */
  findings: Array<Finding>;
  /** The findings that the user's settings or the repository's accept. */
  accepted: Array<Finding>;
  /** The budget from `mosaic.toml`, in estimated tokens. */
  budget: number;
  costs: Array<Cost>;
  /** The project's instruction files, and what each harness does with them. */
  instructions: Array<InstructionFile>;
  /** The harnesses whose link `fix` wrote anew. */
  relinked: Array<Harness>;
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
  | "unknown-pack"
  | "several-plugins"
  | "unreachable"
  | "lock-mismatch"
  | "no-home"
  | "not-installed"
  | "not-initialized"
  | "wrong-folder"
  | "symlinked-folder"
  | "newer-format"
  | "state-damaged"
  | "changed-meanwhile"
  | "lock-timeout"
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
  | "unsupported"
  | "internal";

export type ErrorData = {
  code: ErrorCode;
  message: string;
  path: string | null;
  line: number | null;
  hint: string | null;
};

/** A line of text, split into the part that a finding is about and the parts around it. */
export type Excerpt = {
  before: string;
  marked: string;
  after: string;
};

export type Fault = {
  kind: FaultKind;
  /** The rows of the harness's table of switches that found it. */
  switches: Array<string>;
  /** The file at fault. A variable has none. */
  path: string | null;
  /** The line in that file, counted from 1. */
  line: number | null;
  /** The setting or variable at fault. */
  key: string | null;
  /** What is wrong, worded to follow the file's name. */
  cause: string;
  /** What to do about it. */
  fix: string;
  /** What it costs `mosaic HARNESS`. A launch works round a fault that costs it nothing. */
  launched: Loss;
  /** What it costs a start without Mosaic. */
  bare: Loss;
};

export type FaultKind =
  | "switch"
  | "stale"
  | "missing"
  | "program-missing"
  | "unrefreshable"
  | "unreadable"
  | "home";

export type FileGroup = "layers" | "rules" | "items" | "pack" | "framework" | "on-demand";

/** How what is at a file's path compares with its copy. In a restore's reply, this is from before the restore. */
export type FileState = "missing" | "different" | "same";

export type Finding = {
  code: FindingCode;
  severity: Severity;
  path: string | null;
  /** The line number, counted from 1. */
  line: number | null;
  /** The column in characters, counted from 1. */
  column: number | null;
  /** The harness that the finding concerns, if it concerns only one. */
  harness: Harness | null;
  message: string;
  /** What to do about it. */
  fix: string;
  /** Whether `doctor --fix` fixes it. */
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
  | "source-unused"
  | "source-incomplete"
  | "saved-edit"
  | "migration-backup"
  | "overlay-unused"
  | "import-unexpanded"
  | "mixed-encoding"
  | "gate-relaxed"
  | "over-budget"
  | "layer-long"
  | "private-in-git"
  | "server-secret"
  | "variable-unset"
  | "asset-invalid"
  | "name-clash"
  | "text-twice"
  | "listing-overflow"
  | "pack-missing"
  | "pack-stale"
  | "pack-edited"
  | "pack-untrusted"
  | "pack-expected"
  | "pack-invalid"
  | "pack-part-unused"
  | "harness-absent"
  | "harness-unlinked"
  | "harness-outdated"
  | "harness-broken"
  | "harness-version-unknown"
  | "link-stale"
  | "link-shadowed"
  | "launch-impaired"
  | "hook-broken"
  | "leftover-contract"
  | "leftover-path"
  | "leftover-rails"
  | "leftover-install"
  | "instructions-skipped"
  | "instructions-unwired"
  | "instructions-cut"
  | "instructions-twice"
  | "instructions-copied"
  | "file-misnamed"
  | "symlink-flattened"
  | "path-missing"
  | "home-path"
  | "persona-shipped"
  | "law-restated"
  | "adapter-pointer"
  | "framework-budget"
  | "denied-word"
  | "operator-name";

export type Fit =
  | { "state": "delivered" }
  | { "state": "delivered-without", parts: Array<string>, }
  | { "state": "own", path: string, }
  | { "state": "unsupported", reason: string, };

export type FolderEntry = "file" | "folder" | "listed" | { "text": string } | { "bytes": Array<number> };

export type FolderNeeds = {
  /** Folders to list. */
  list: Array<string>;
  /** Files to read. */
  read: Array<string>;
  /** How much of a file to read. */
  mostBytes: number;
};

export type FrameworkStatus = {
  version: string | null;
  /** Whether the installed files are those that Mosaic ships. */
  builtin: boolean;
  /** The folder that `upgrade` follows. */
  source: string | null;
  /** Whether an undone upgrade holds it back. */
  pinned: boolean;
};

/** What happens to a call that breaks a rule. */
export type GuardAction = "deny" | "ask";

/** Lets one denied call pass, once, within ten minutes. It asks a person on a terminal, so only the command can do it. */
export type GuardAllowRequest = {
  /** The id that the denial printed. */
  id: string;
};

export type GuardDecision = {
  verdict: GuardVerdict;
  /** Whether the call is denied only by rules that ask. A caller that can ask a person may go by their answer. */
  asks: boolean;
  /** Whether the call may destroy unsaved work. The command's hook saves that first, and this report does not. */
  discards: boolean;
  /** Each rule that is broken: built-in ones first, then the packs', the home's, then repositories'. */
  denials: Array<GuardDenial>;
  /** What is wrong with the policy in force. */
  problems: Array<ErrorData>;
  /** The denials and problems as the agent is told them. It is empty if there are none. */
  message: string;
};

export type GuardDenial = {
  rule: string;
  /** The gate's id, without `gate:`. */
  gate: string;
  reason: string;
  instead: string;
  /** The start of the command, or the path, that broke the rule. */
  subject: string;
  /** The pack that the rule comes from. */
  pack?: string;
  /** The policy file that holds the rule. A built-in rule has none. */
  path: string | null;
  line: number | null;
  /** Whether the rule only has a person asked. */
  asks: boolean;
};

export type GuardEvent = {
  /** Seconds since the Unix epoch. */
  time: number | null;
  kind: GuardEventKind;
  /** What `guard allow` takes, or for a rescue what `rescue restore` takes. */
  id: string;
  harness: string;
  folder: string;
  /** The command, or the tool and what it acts on, with secrets masked. */
  call: string;
  rules: Array<string>;
};

export type GuardEventKind = "denied" | "asked" | "granted" | "passed" | "rescued";

/** Says why a shell command is allowed or denied, and everything that is wrong with the policy in force. */
export type GuardExplainRequest = {
  command: string;
  /** Where the command would run. By default it is the working folder. */
  cwd?: string | undefined;
};

/** Lists the rules in force in a folder, and whose they are. */
export type GuardListRequest = {
  /** By default it is the working folder. */
  cwd?: string | null | undefined;
};

export type GuardLog = {
  /** The newest comes first. */
  events: Array<GuardEvent>;
};

/** Lists the guard's denials, questions, exceptions and rescues. */
export type GuardLogRequest = {
  /** How many of the newest events to list. By default, all are. */
  limit?: number | null | undefined;
};

/**
 * Judges a tool call as the pre-tool hook does, but saves, logs and excepts nothing. A caller must treat an error as
 * a denial.
 */
export type GuardRequest = {
  harness: Harness;
  /** The JSON that the harness wrote to the hook. */
  input: string;
};

export type GuardVerdict = "allow" | "deny";

export type Harness = "claude" | "codex" | "opencode" | "pi" | "gemini" | "copilot" | "qwen" | "generic";

export type HarnessFit = {
  harness: Harness;
  fit: Fit;
};

export type History = {
  transactions: Array<PastChange>;
};

/** Lists the changes that the home still remembers, newest first. */
export type HistoryRequest = Record<symbol, never>;

export type Holdings = {
  /** The files of prose in `policy/`. Like the lists that follow, it has names without their folder. */
  policy: Array<string>;
  /** The id of each guard rule, and `protected branch NAME` for each of those. */
  rules: Array<string>;
  instructions: Array<string>;
  guides: Array<string>;
  skills: Array<string>;
  commands: Array<string>;
  agents: Array<string>;
  servers: Array<string>;
  /** An estimate of what its policy and instructions add to the contract. */
  contractTokens: number;
  /** An estimate of what a harness spends to list its skills, commands and subagents. */
  listingTokens: number;
};

/** A home as the page holds it. The fields mean what those of a snapshot do. */
export type HomeCopy = {
  home: string;
  context: Context;
  files: { [key in string]: string };
  asSaved: { [key in string]: Array<number> };
  otherFiles: Array<string>;
  leftOut: Array<string>;
};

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
  /** Which part of a subagent's law or of the scoped packs, counted from 1, for a harness that limits a hook's text. */
  part?: number | null | undefined;
};

export type ImportDifference = {
  first: string;
  second: string;
  /** The unified diff from the first to the second. Secrets are masked. */
  diff: string;
};

export type ImportOutcome = "moved" | "copied" | "left";

export type ImportReport = {
  /** The change in the home. */
  change: ChangeReport;
  items: Array<ImportedItem>;
  /** What is kept in two versions, for the user to settle. */
  differences: Array<ImportDifference>;
  /** Hooks, permissions and the like, which are never imported. */
  unmoved: Array<UnmovedSetting>;
};

/**
 * Brings harnesses' global instructions, skills, commands, subagents and MCP servers into the home. An original is set
 * aside only where a link takes its place.
 */
export type ImportRequest = {
  /** By default, all. */
  harnesses?: Array<Harness> | undefined;
  dryRun?: boolean | undefined;
};

export type ImportedItem = {
  harness: Harness;
  kind: AssetKind;
  name: string;
  /** The original: a file, a skill's folder, or the settings file that holds it. */
  from: string;
  /** Its path in the home. There is none for what is left, or for instructions that add nothing. */
  to: string | null;
  outcome: ImportOutcome;
  /** Why the original stays, or why it is not imported. */
  reason: string | null;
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

export type InstructionFile = {
  path: string;
  readings: Array<Reading>;
};

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type LaunchPlan = {
  harness: Harness;
  /** The name to look up on `PATH`, or the path of a program that only a shell alias leads to. */
  program: string;
  args: Array<string>;
  /** Variables to set, beside the inherited ones. */
  env: { [key in string]: string };
  /** The text of each file that has to exist first, private to the user, and to last as long as the harness runs. */
  files: { [key in string]: string };
  /** The target of each symlink that has to exist in the same way. Only a home with assets needs any. */
  symlinks?: { [key in string]: string };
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
  | "instructions"
  | "persona"
  | "profile"
  | "tools";

/** A part of a source that is not installed. */
export type LeftOut = {
  path: string;
  reason: string;
};

export type LinkReport = {
  /** The harnesses that are linked, or unlinked. */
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
  /** Replace a link that belongs to another home. */
  takeOver?: boolean | undefined;
  dryRun?: boolean | undefined;
};

export type LinkState = "unlinked" | "current" | "stale" | "missing" | "shadowed" | "program-missing";

/** A change in a harness's configuration folder. */
export type LinkStep = {
  harness: Harness;
  path: string;
  kind: StepKind;
  /** In a dry run, the unified diff. */
  diff: string | null;
};

export type LintReport = {
  dir: string;
  /** Whether neither list has a warning or an error. */
  passed: boolean;
  /** How many files were checked. */
  files: number;
  /** The findings of the structural checks, which need no list of names. */
  findings: Array<Finding>;
  /** Matches of the deny list and of the user's own names. This is not a general detector of personal text. */
  backstop: Array<Finding>;
  /** How many words and phrases the backstop looked for. */
  backstopTerms: number;
};

/** Checks a pack, or a folder laid out like `framework/`. It needs no installed home. */
export type LintRequest = {
  dir: string;
  /** Files that list words or phrases which must not appear, one a line. */
  deny?: Array<string> | undefined;
  /** Further words or phrases that must not appear. */
  denyWord?: Array<string> | undefined;
};

export type ListedRule = {
  id: string;
  /** The gate's id, without `gate:`. */
  gate: string;
  action: GuardAction;
  reason: string;
  owner: RuleOwner;
  pack: string | null;
  /** The policy file that holds the rule. A built-in rule has none. */
  path: string | null;
  line: number | null;
};

export type Loss = {
  contract: boolean;
  guard: boolean;
};

/**
 * A program that the harness starts and speaks to over standard input and output, or a URL that it reaches by
 * streamable HTTP. In `env` and `headers`, `${NAME}` stands for a variable of the harness's environment.
 */
export type McpServer = {
  /** This is empty for a server that has a `url`. */
  command: string;
  args: Array<string>;
  env: { [key in string]: string };
  url?: string;
  headers?: { [key in string]: string };
  /** The names of the only harnesses that get it. Without this, all do. */
  harnesses?: Array<string>;
};

export type NewFile = {
  path: string;
  text: string;
};

export type NewPack = {
  dir: string;
  name: string;
  /** The files that were written, by their paths in `dir`. */
  files: Array<string>;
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
  | "policy"
  | "pack";

/** Fetches a pack, installs it and locks it. For one that the home has, it changes the options that are given. */
export type PackAddRequest = {
  /** A git repository's address, `OWNER/REPO` on GitHub, a folder, or `builtin:NAME`. */
  source: string;
  /** By default it is the name that the pack gives itself, or else the source's. */
  name?: string | null | undefined;
  /** A branch, a tag, or a commit's full id. */
  ref?: string | null | undefined;
  /** The pack's folder in the source. */
  path?: string | null | undefined;
  /** Patterns for the plugins or parts to take. */
  only?: Array<string> | undefined;
  /** The pack holds only below these folders, or in clones of `whenRemote`. */
  whenDir?: Array<string> | undefined;
  whenRemote?: Array<string> | undefined;
  /** Agree to all of it that would run a program or send something. */
  trust?: boolean | undefined;
  dryRun?: boolean | undefined;
};

export type PackChange = {
  outcome: PackOutcome;
  pack: PackSummary;
  /** The commit that was installed before. */
  previousCommit: string | null;
  /** Those of the pack's `runs` that the user had not agreed to before. */
  newlyRuns: Array<Runnable>;
  /** The guard rules that it had, and no longer has. */
  rulesGone: Array<string>;
  /** Those that now deny something else, which may be less. */
  rulesChanged: Array<string>;
};

/** Installs exactly what `mosaic.lock` records, or fails and changes nothing. It never changes the lock. */
export type PackInstallRequest = {
  /** Without names, it installs every pack, and removes those that the settings no longer declare. */
  names?: Array<string> | undefined;
  /** Take commits only from this machine's cache. */
  offline?: boolean | undefined;
  /** Agree to all that would run a program or send something. */
  trust?: boolean | undefined;
  dryRun?: boolean | undefined;
};

export type PackList = {
  packs: Array<PackStanding>;
  /** The built-in packs that the home does not have. */
  available: Array<BuiltinPack>;
};

/** Lists the home's packs in the contract's order. It uses no network. */
export type PackListRequest = Record<symbol, never>;

/** Writes a small pack that works as it is: a policy, the guard rule that enforces it, a skill and a check for CI. */
export type PackNewRequest = {
  /** The folder may exist, as a fresh clone does. No file in it is replaced. */
  dir: string;
};

export type PackOutcome = "added" | "updated" | "unchanged" | "removed";

/** Takes a pack out of the settings, the lock and the home. Edits to its files are saved. */
export type PackRemoveRequest = {
  name: string;
  dryRun?: boolean | undefined;
};

export type PackReport = {
  packs: Array<PackChange>;
  /** The files that change. The steps of an update have their diffs. */
  change: ChangeReport;
};

export type PackStanding = {
  pack: PackSummary;
  state: PackState;
  /** Whether the working folder is in its scope. */
  holdsHere: boolean;
};

export type PackState = "current" | "missing" | "unlocked" | "stale" | "edited";

export type PackSummary = {
  name: string;
  description: string | null;
  /** This never holds a password. */
  source: string;
  ref: string | null;
  path: string | null;
  only: Array<string>;
  whenDir: Array<string>;
  whenRemote: Array<string>;
  commit: string | null;
  /** The SHA-256 of its installed files. A pack that is not installed has none. */
  digest: string | null;
  holds: Holdings;
  /** What of it would run a program or send something. */
  runs: Array<Runnable>;
  /** Whether the user agreed to `runs`, which are off otherwise. */
  trusted: boolean;
  leftOut: Array<LeftOut>;
};

/** Asks each pack's source what it holds now, installs that and moves the lock. If one pack fails, none changes. */
export type PackUpdateRequest = {
  /** Without names, it updates every pack, and removes those that the settings no longer declare. */
  names?: Array<string> | undefined;
  /** Agree to all that would newly run a program or send something. */
  trust?: boolean | undefined;
  dryRun?: boolean | undefined;
};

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
  /** A path in the home is relative to it. A link's starts with `~/` or `/`. */
  path: string;
  kind: StepKind;
};

/** Says what an upgrade would do, with each step's reason and diff, and changes nothing. */
export type PlanRequest = {
  /** As for an upgrade. */
  source?: string | null | undefined;
};

/** Gives a harness's contract with its cost, its files and `doctor`'s findings in them. */
export type PreviewContractRequest = {
  harness: Harness;
  /** What `previewDelivery` gave, to count against the budget. A keystroke then reads no skill. */
  listings?: { [key in Harness]?: Size } | undefined;
};

/** In estimated tokens. */
export type PreviewCost = {
  budget: number;
  overBudget: boolean;
  /** The parts of the contract. */
  parts: Array<PreviewCostPart>;
  /** The harness's list of skills and subagents. */
  listing: number;
  /** All that goes with every request. */
  total: number;
};

export type PreviewCostPart = {
  /** `None` for the labels that the composer adds. */
  kind: LayerKind | null;
  tokens: number;
};

/** Gives the table of `status` and the listings' costs of `doctor`, as they would be with every harness linked. */
export type PreviewDeliveryRequest = Record<symbol, never>;

export type PreviewFile = {
  /** The path in the home. */
  path: string;
  group: FileGroup;
  /** The layer, for a file that goes into the contract. */
  kind: LayerKind | null;
  /** What the file is for, or for a framework file why it cannot be edited. */
  note: string;
  /** The user's file to write in instead. Only a file that is read-only has one. */
  editInstead: string | null;
  /** The pack that it belongs to. */
  pack: string | null;
  /** Whether an edit of it can change the answer of `previewDelivery`. */
  bearsOnDelivery: boolean;
};

export type PreviewFileBytes = {
  bytes: Array<number>;
};

export type PreviewGate = {
  /** Without `gate:`. */
  id: string;
  /** Its words, on one line. */
  text: string;
  path: string;
  line: number;
};

export type PreviewItem = {
  kind: AssetKind;
  name: string;
  pack: string | null;
  /** The path in the home. A server has none. */
  path: string | null;
  /** The files for which a scoped instruction holds. */
  patterns: Array<string>;
  /** The most that its line in a harness's listing adds to every request. */
  listedTokens: number;
  /** What its text adds once it is used. */
  usedTokens: number;
  fits: Array<HarnessFit>;
};

export type PreviewMention = {
  line: number;
  path: string;
};

/** Checks the name of a file that the user wants to add, and gives its first text. Writes nothing. */
export type PreviewNewFileRequest = {
  /** The path in the home. */
  path: string;
};

export type PreviewPack = {
  name: string;
  description: string | null;
  /** Whether it holds only in some folders or clones. */
  scoped: boolean;
  /** Whether it holds in the working folder. */
  holds: boolean;
  /** Whether a part of it that would run is off until the user agrees. */
  awaitsTrust: boolean;
};

/** Gives the bytes to download for an edited text, with the encoding and line ends that its file had. Writes nothing. */
export type PreviewSaveFileRequest = {
  text: string;
  /** The file's entry in the snapshot's `asSaved`. */
  asSaved: Array<number>;
};

/** Gives the page's settings, with its working folder inside or outside one pack's scope. Writes nothing. */
export type PreviewScopeRequest = {
  pack: string;
  holds: boolean;
};

/** Gathers what the preview page shows of this home. Where there is no home, it gives the sample. */
export type PreviewSnapshotRequest = {
  /** Give the sample home, and read nothing. */
  sample?: boolean | undefined;
};

/** Rehearses an upgrade to the built-in framework on a folder that the caller describes a piece at a time. */
export type PreviewUpgradeRequest = {
  /** What is known so far, by path in the folder; start with its own entries. Without it, a sample version 2 install. */
  folder?: { [key in string]: FolderEntry } | null | undefined;
};

export type Reading = {
  harness: Harness;
  treatment: Treatment;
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
  | "locked"
  | "foreign"
  | "undone"
  | "current"
  | "yours"
  | "private"
  | "backup"
  | "imported";

export type RescueList = {
  /** The newest comes first. */
  rescues: Array<RescueSummary>;
};

/** Lists the work that the guard has saved. */
export type RescueListRequest = Record<symbol, never>;

export type RescueReport = {
  rescue: RescueSummary;
  files: Array<RescuedFile>;
  /** The rescue that holds what a restore replaced. */
  replacedIn: number | null;
};

/** Puts a rescue's files back, after saving whatever they replace. It stages nothing. */
export type RescueRestoreRequest = {
  /** By default it is the guard's newest rescue in this project, or else anywhere. */
  id?: number | null | undefined;
  /** The files and folders to restore. By default, all are. */
  paths?: Array<string> | undefined;
  /** Where the index had another version of a file than the work tree, restore that one. */
  staged?: boolean | undefined;
  dryRun?: boolean | undefined;
};

/** Lists the files of one rescue, and how each compares with what is at its path now. */
export type RescueShowRequest = {
  /** By default it is the guard's newest rescue in this project, or else anywhere. */
  id?: number | null | undefined;
};

export type RescueSummary = {
  id: number;
  /** Seconds since the Unix epoch. */
  time: number | null;
  /** The call that was about to run, with secrets masked. */
  command: string;
  /** The files' paths count from here. */
  folder: string;
  /** The commit of the stash that the files are from. */
  stash: string | null;
  /** Whether these are the files that a restore replaced. */
  byRestore: boolean;
  fileCount: number;
  bytes: number;
};

export type RescuedFile = {
  /** It counts from the rescue's folder. */
  path: string;
  kind: SavedKind;
  bytes: number;
  /** Whether this is a version that only git's index had. */
  staged: boolean;
  state: FileState;
};

export type RuleList = {
  rules: Array<ListedRule>;
  protectedBranches: Array<string>;
  /** What is wrong with the policy. A rule that one of these switches off is not listed. */
  problems: Array<ErrorData>;
};

export type RuleOwner = "built-in" | "pack" | "user" | "repository";

export type RuleSet = {
  /** The policy file. The built-in rules have none. */
  path: string | null;
  /** The pack that the file belongs to. */
  pack?: string;
  /** The id of each rule. */
  rules: Array<string>;
  protectedBranches: Array<string>;
};

export type RulesInForce = {
  /** The constitution and each policy, by path in the home. */
  law: Array<string>;
  /** The guard's rules that hold in the working folder. */
  guard: Array<RuleSet>;
};

/** A part of a pack that would run a program or send something. */
export type Runnable = {
  kind: RunnableKind;
  /** The server's name, or the file's path in the pack. */
  name: string;
  /** What would run, in full. */
  detail: string;
};

export type RunnableKind = "server" | "inline-shell" | "approved-tools" | "script";

export type SavedKind = "file" | "link" | "folder";

/**
 * Answers the hook that follows a tool call. Each instruction is sent once in a conversation. An input without a tool
 * says that the conversation was compacted, and so has lost what was sent.
 */
export type ScopedInstructionsRequest = {
  harness: Harness;
  /** The JSON that the harness wrote to the hook. */
  input: string;
};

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

export type Snapshot = {
  sample: boolean;
  /** The home's path as the contract spells it. */
  home: string;
  /** With this context, a machine that holds `files` composes the same contract. It has no variable but `HOME`. */
  context: Context;
  /** The clean text of each file, by its path in the home. An earlier installer's home is shown as migrated. */
  files: { [key in string]: string };
  /** The bytes of each of the user's files that are not its clean text, as with CRLF or another encoding. */
  asSaved: { [key in string]: Array<number> };
  /** The framework's other files. The guard needs only their names. */
  otherFiles: Array<string>;
  /** A sentence for each part of the home that the page would show, and does not have. */
  leftOut: Array<string>;
  /** What `mosaic upgrade` would do to the home. */
  upgrade: UpgradePreview | null;
};

/** Where one file stands in the contract. It is there whole, so its line 1 is the contract's `line`. */
export type Span = {
  kind: LayerKind;
  /** The path in the home. */
  path: string;
  /** The pack that it belongs to. */
  pack?: string;
  /** Where the file starts, in UTF-8 bytes. */
  offset: number;
  /** The line on which it starts, counted from 1. */
  line: number;
  size: Size;
};

export type StatusReport = {
  home: string;
  /** Whether nothing in `attention` is a warning or an error. */
  passed: boolean;
  /** A home that is not installed has none. */
  framework: FrameworkStatus | null;
  /** The harnesses that are on `PATH` or linked. */
  harnesses: Array<Assessment>;
  rules: RulesInForce;
  /** The packs that the settings declare, in the contract's order. */
  packs: Array<PackStanding>;
  /** Each skill, command, subagent, scoped instruction and server, with what those harnesses make of it. */
  assets: Array<AssetRow>;
  /** What `doctor` finds without starting a program, with the gravest first. */
  attention: Array<Finding>;
};

/** Says what is installed, what each harness gets in the working folder, and what needs attention. */
export type StatusRequest = Record<symbol, never>;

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

export type Treatment = "read" | "skipped" | "cut" | "twice";

/** Reverts the newest change that is not yet undone, as a new transaction. Saved edits stay. */
export type UndoRequest = {
  dryRun?: boolean | undefined;
};

export type UninstallReport = {
  links: LinkReport;
  framework: ChangeReport;
  /** What stays at the top of the home because it is the user's, or holds something of theirs. */
  kept: Array<string>;
  /** The folders of state and caches that a purge removes. */
  purged: Array<string>;
};

/** Unlinks every harness and removes the framework's files. Everything in the home that is the user's stays. */
export type UninstallRequest = {
  /** Also remove Mosaic's state and caches. The history goes with them, so this cannot be undone. */
  purge?: boolean | undefined;
  dryRun?: boolean | undefined;
};

/** Takes links back. The user's files return to how they were, with whatever the user changed since. */
export type UnlinkRequest = {
  /** By default, all that are linked. */
  harnesses?: Array<Harness> | undefined;
  dryRun?: boolean | undefined;
};

export type UnmovedSetting = {
  harness: Harness;
  what: string;
  path: string;
};

export type UpgradePreview = {
  report: ChangeReport;
  /** What the upgrade would say besides. */
  remarks: Array<Notice>;
  /** Empty if a layer of the user's cannot be read, which a remark then says. */
  contracts: Array<ContractChange>;
  /** A folder that the caller described, as the upgrade would leave it. */
  upgraded: HomeCopy | null;
};

export type UpgradeProgress =
  | { "state": "needs", needs: FolderNeeds, }
  | { "state": "ready", upgrade: UpgradePreview, };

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
