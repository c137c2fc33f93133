// Generated from the Rust types by `cargo run -p mosaic-declarations`.

import type * as api from "../../../bindings-node/generated/types.js";

export abstract class OperationMethods {
  abstract call<Name extends keyof api.Operations>(
    name: Name,
    request: api.Operations[Name]["request"],
  ): api.Reply<api.Operations[Name]["response"]>;

  /** Installs the framework and writes the persona and profile. Existing ones stay, unless `force` is set. */
  init(request: api.InitRequest = {}): api.Reply<api.ChangeReport> {
    return this.call("init", request);
  }

  /**
   * Brings harnesses' global instructions, skills, commands, subagents and MCP servers into the home. An original is set
   * aside only where a link takes its place.
   */
  importSetup(request: api.ImportRequest = {}): api.Reply<api.ImportReport> {
    return this.call("importSetup", request);
  }

  /** Says what an upgrade would do, with each step's reason and diff, and changes nothing. */
  plan(request: api.PlanRequest = {}): api.Reply<api.ChangeReport> {
    return this.call("plan", request);
  }

  /** Installs, upgrades or migrates the home. The user's files stay, and edits to the framework's are saved. */
  upgrade(request: api.UpgradeRequest = {}): api.Reply<api.ChangeReport> {
    return this.call("upgrade", request);
  }

  /** Lists the changes that the home still remembers, newest first. */
  history(request: api.HistoryRequest = {}): api.Reply<api.History> {
    return this.call("history", request);
  }

  /** Reverts the newest change that is not yet undone, as a new transaction. Saved edits stay. */
  undo(request: api.UndoRequest = {}): api.Reply<api.ChangeReport> {
    return this.call("undo", request);
  }

  /** Composes the contract that a launch of the harness delivers. */
  compose(request: api.ComposeRequest): api.Reply<api.Contract> {
    return this.call("compose", request);
  }

  /** Reads every field. */
  configShow(request: api.ConfigShowRequest = {}): api.Reply<api.Config> {
    return this.call("configShow", request);
  }

  /** Reads one field, such as `soul.agentName` or `budget.tokens`, or a whole section, such as `user`. */
  configGet(request: api.ConfigGetRequest): api.Reply<api.ConfigValue> {
    return this.call("configGet", request);
  }

  /** Changes the given fields in one transaction, keeping every hand edit and comment. `null` clears a field. */
  configSet(request: api.ConfigSetRequest): api.Reply<api.ChangeReport> {
    return this.call("configSet", request);
  }

  /** Finds the home, or one section's file in it. It takes no lock, so it never waits. */
  configPath(request: api.ConfigPathRequest = {}): api.Reply<api.ConfigPath> {
    return this.call("configPath", request);
  }

  /** Fetches a pack, installs it and locks it. For one that the home has, it changes the options that are given. */
  packAdd(request: api.PackAddRequest): api.Reply<api.PackReport> {
    return this.call("packAdd", request);
  }

  /** Asks each pack's source what it holds now, installs that and moves the lock. If one pack fails, none changes. */
  packUpdate(request: api.PackUpdateRequest = {}): api.Reply<api.PackReport> {
    return this.call("packUpdate", request);
  }

  /** Installs exactly what `mosaic.lock` records, or fails and changes nothing. It never changes the lock. */
  packInstall(request: api.PackInstallRequest = {}): api.Reply<api.PackReport> {
    return this.call("packInstall", request);
  }

  /** Lists the home's packs in the contract's order. It uses no network. */
  packList(request: api.PackListRequest = {}): api.Reply<api.PackList> {
    return this.call("packList", request);
  }

  /** Takes a pack out of the settings, the lock and the home. Edits to its files are saved. */
  packRemove(request: api.PackRemoveRequest): api.Reply<api.PackReport> {
    return this.call("packRemove", request);
  }

  /** Writes a small pack that works as it is: a policy, the guard rule that enforces it, a skill and a check for CI. */
  packNew(request: api.PackNewRequest): api.Reply<api.NewPack> {
    return this.call("packNew", request);
  }

  /** Makes the home and its links ready, as every launch does, and plans the launch. It starts nothing. */
  launchPlan(request: api.LaunchRequest): api.Reply<api.LaunchPlan> {
    return this.call("launchPlan", request);
  }

  /** Makes harnesses get the contract, the guard and the MCP servers when they are started without Mosaic. */
  link(request: api.LinkRequest = {}): api.Reply<api.LinkReport> {
    return this.call("link", request);
  }

  /** Takes links back. The user's files return to how they were, with whatever the user changed since. */
  unlink(request: api.UnlinkRequest = {}): api.Reply<api.LinkReport> {
    return this.call("unlink", request);
  }

  /** Answers a start hook, making the home ready first as a launch does. */
  hook(request: api.HookRequest): api.Reply<api.HookReply> {
    return this.call("hook", request);
  }

  /**
   * Answers the hook that follows a tool call. Each instruction is sent once in a conversation. An input without a tool
   * says that the conversation was compacted, and so has lost what was sent.
   */
  scopedInstructions(request: api.ScopedInstructionsRequest): api.Reply<api.HookReply> {
    return this.call("scopedInstructions", request);
  }

  /** Unlinks every harness and removes the framework's files. Everything in the home that is the user's stays. */
  uninstall(request: api.UninstallRequest = {}): api.Reply<api.UninstallReport> {
    return this.call("uninstall", request);
  }

  /**
   * Judges a tool call as the pre-tool hook does, but saves, logs and excepts nothing. A caller must treat an error as
   * a denial.
   */
  guard(request: api.GuardRequest): api.Reply<api.GuardDecision> {
    return this.call("guard", request);
  }

  /** Says why a shell command is allowed or denied, and everything that is wrong with the policy in force. */
  guardExplain(request: api.GuardExplainRequest): api.Reply<api.GuardDecision> {
    return this.call("guardExplain", request);
  }

  /** Lists the rules in force in a folder, and whose they are. */
  guardList(request: api.GuardListRequest = {}): api.Reply<api.RuleList> {
    return this.call("guardList", request);
  }

  /** Lists the guard's denials, questions, exceptions and rescues. */
  guardLog(request: api.GuardLogRequest = {}): api.Reply<api.GuardLog> {
    return this.call("guardLog", request);
  }

  /** Lets one denied call pass, once, within ten minutes. It asks a person on a terminal, so only the command can do it. */
  guardAllow(request: api.GuardAllowRequest): api.Reply<api.GuardEvent> {
    return this.call("guardAllow", request);
  }

  /** Lists the work that the guard has saved. */
  rescueList(request: api.RescueListRequest = {}): api.Reply<api.RescueList> {
    return this.call("rescueList", request);
  }

  /** Lists the files of one rescue, and how each compares with what is at its path now. */
  rescueShow(request: api.RescueShowRequest = {}): api.Reply<api.RescueReport> {
    return this.call("rescueShow", request);
  }

  /** Puts a rescue's files back, after saving whatever they replace. It stages nothing. */
  rescueRestore(request: api.RescueRestoreRequest = {}): api.Reply<api.RescueReport> {
    return this.call("rescueRestore", request);
  }

  /** Says what is installed, what each harness gets in the working folder, and what needs attention. */
  status(request: api.StatusRequest = {}): api.Reply<api.StatusReport> {
    return this.call("status", request);
  }

  /** Checks the home, the harnesses and the repository in the working folder. */
  doctor(request: api.DoctorRequest = {}): api.Reply<api.DoctorReport> {
    return this.call("doctor", request);
  }

  /**
   * Checks the repository in the working folder: its instruction files, `.mosaic/`, and secrets in either. It needs
   * no home and no harness, and writes nothing.
   */
  doctorRepo(request: api.DoctorRepoRequest = {}): api.Reply<api.DoctorRepoReport> {
    return this.call("doctorRepo", request);
  }

  /** Checks a pack, or a folder laid out like `framework/`. It needs no installed home. */
  lint(request: api.LintRequest): api.Reply<api.LintReport> {
    return this.call("lint", request);
  }

  /** Sets a repository up. Files that are there keep their text, and a second run changes nothing. */
  bootstrap(request: api.BootstrapRequest = {}): api.Reply<api.BootstrapReport> {
    return this.call("bootstrap", request);
  }

  /** Gathers what the preview page shows of this home. Where there is no home, it gives the sample. */
  previewSnapshot(request: api.PreviewSnapshotRequest = {}): api.Reply<api.Snapshot> {
    return this.call("previewSnapshot", request);
  }

  /** Gives a harness's contract with its cost, its files and `doctor`'s findings in them. */
  previewContract(request: api.PreviewContractRequest): api.Reply<api.ContractPreview> {
    return this.call("previewContract", request);
  }

  /** Gives the table of `status` and the listings' costs of `doctor`, as they would be with every harness linked. */
  previewDelivery(request: api.PreviewDeliveryRequest = {}): api.Reply<api.DeliveryPreview> {
    return this.call("previewDelivery", request);
  }

  /** Gives the page's settings, with its working folder inside or outside one pack's scope. Writes nothing. */
  previewScope(request: api.PreviewScopeRequest): api.Reply<api.NewFile> {
    return this.call("previewScope", request);
  }

  /** Checks the name of a file that the user wants to add, and gives its first text. Writes nothing. */
  previewNewFile(request: api.PreviewNewFileRequest): api.Reply<api.NewFile> {
    return this.call("previewNewFile", request);
  }

  /** Gives the bytes to download for an edited text, with the encoding and line ends that its file had. Writes nothing. */
  previewSaveFile(request: api.PreviewSaveFileRequest): api.Reply<api.PreviewFileBytes> {
    return this.call("previewSaveFile", request);
  }

  /** Rehearses an upgrade to the built-in framework on a folder that the caller describes a piece at a time. */
  previewUpgrade(request: api.PreviewUpgradeRequest = {}): api.Reply<api.UpgradeProgress> {
    return this.call("previewUpgrade", request);
  }
}
