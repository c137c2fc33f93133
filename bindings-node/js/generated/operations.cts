// Generated from the Rust types by `cargo run -p mosaic-declarations`.

import type * as api from "../../generated/types.js";
import { call } from "../addon.cjs";

/** Installs the framework and writes the persona and profile. Existing ones stay, unless `force` is set. */
export function init(request: api.InitRequest = {}, context?: api.Context): Promise<api.Reply<api.ChangeReport>> {
  return call("init", request, context);
}

/**
 * Brings harnesses' global instructions, skills, commands, subagents and MCP servers into the home. An original is set
 * aside only where a link takes its place.
 */
export function importSetup(request: api.ImportRequest = {}, context?: api.Context): Promise<api.Reply<api.ImportReport>> {
  return call("importSetup", request, context);
}

/** Says what an upgrade would do, with each step's reason and diff, and changes nothing. */
export function plan(request: api.PlanRequest = {}, context?: api.Context): Promise<api.Reply<api.ChangeReport>> {
  return call("plan", request, context);
}

/** Installs, upgrades or migrates the home. The user's files stay, and edits to the framework's are saved. */
export function upgrade(request: api.UpgradeRequest = {}, context?: api.Context): Promise<api.Reply<api.ChangeReport>> {
  return call("upgrade", request, context);
}

/** Lists the changes that the home still remembers, newest first. */
export function history(request: api.HistoryRequest = {}, context?: api.Context): Promise<api.Reply<api.History>> {
  return call("history", request, context);
}

/** Reverts the newest change that is not yet undone, as a new transaction. Saved edits stay. */
export function undo(request: api.UndoRequest = {}, context?: api.Context): Promise<api.Reply<api.ChangeReport>> {
  return call("undo", request, context);
}

/** Composes the contract that a launch of the harness delivers. */
export function compose(request: api.ComposeRequest, context?: api.Context): Promise<api.Reply<api.Contract>> {
  return call("compose", request, context);
}

/** Reads every field. */
export function configShow(request: api.ConfigShowRequest = {}, context?: api.Context): Promise<api.Reply<api.Config>> {
  return call("configShow", request, context);
}

/** Reads one field, such as `soul.agentName` or `budget.tokens`, or a whole section, such as `user`. */
export function configGet(request: api.ConfigGetRequest, context?: api.Context): Promise<api.Reply<api.ConfigValue>> {
  return call("configGet", request, context);
}

/** Changes the given fields in one transaction, keeping every hand edit and comment. `null` clears a field. */
export function configSet(request: api.ConfigSetRequest, context?: api.Context): Promise<api.Reply<api.ChangeReport>> {
  return call("configSet", request, context);
}

/** Finds the home, or one section's file in it. It takes no lock, so it never waits. */
export function configPath(request: api.ConfigPathRequest = {}, context?: api.Context): Promise<api.Reply<api.ConfigPath>> {
  return call("configPath", request, context);
}

/** Fetches a pack, installs it and locks it. For one that the home has, it changes the options that are given. */
export function packAdd(request: api.PackAddRequest, context?: api.Context): Promise<api.Reply<api.PackReport>> {
  return call("packAdd", request, context);
}

/** Asks each pack's source what it holds now, installs that and moves the lock. If one pack fails, none changes. */
export function packUpdate(request: api.PackUpdateRequest = {}, context?: api.Context): Promise<api.Reply<api.PackReport>> {
  return call("packUpdate", request, context);
}

/** Installs exactly what `mosaic.lock` records, or fails and changes nothing. It never changes the lock. */
export function packInstall(request: api.PackInstallRequest = {}, context?: api.Context): Promise<api.Reply<api.PackReport>> {
  return call("packInstall", request, context);
}

/** Lists the home's packs in the contract's order. It uses no network. */
export function packList(request: api.PackListRequest = {}, context?: api.Context): Promise<api.Reply<api.PackList>> {
  return call("packList", request, context);
}

/** Takes a pack out of the settings, the lock and the home. Edits to its files are saved. */
export function packRemove(request: api.PackRemoveRequest, context?: api.Context): Promise<api.Reply<api.PackReport>> {
  return call("packRemove", request, context);
}

/** Writes a small pack that works as it is: a policy, the guard rule that enforces it, a skill and a check for CI. */
export function packNew(request: api.PackNewRequest, context?: api.Context): Promise<api.Reply<api.NewPack>> {
  return call("packNew", request, context);
}

/** Makes the home and its links ready, as every launch does, and plans the launch. It starts nothing. */
export function launchPlan(request: api.LaunchRequest, context?: api.Context): Promise<api.Reply<api.LaunchPlan>> {
  return call("launchPlan", request, context);
}

/** Makes harnesses get the contract, the guard and the MCP servers when they are started without Mosaic. */
export function link(request: api.LinkRequest = {}, context?: api.Context): Promise<api.Reply<api.LinkReport>> {
  return call("link", request, context);
}

/** Takes links back. The user's files return to how they were, with whatever the user changed since. */
export function unlink(request: api.UnlinkRequest = {}, context?: api.Context): Promise<api.Reply<api.LinkReport>> {
  return call("unlink", request, context);
}

/** Answers a start hook, making the home ready first as a launch does. */
export function hook(request: api.HookRequest, context?: api.Context): Promise<api.Reply<api.HookReply>> {
  return call("hook", request, context);
}

/**
 * Answers the hook that follows a tool call. Each instruction is sent once in a conversation. An input without a tool
 * says that the conversation was compacted, and so has lost what was sent.
 */
export function scopedInstructions(request: api.ScopedInstructionsRequest, context?: api.Context): Promise<api.Reply<api.HookReply>> {
  return call("scopedInstructions", request, context);
}

/** Unlinks every harness and removes the framework's files. Everything in the home that is the user's stays. */
export function uninstall(request: api.UninstallRequest = {}, context?: api.Context): Promise<api.Reply<api.UninstallReport>> {
  return call("uninstall", request, context);
}

/**
 * Judges a tool call as the pre-tool hook does, but saves, logs and excepts nothing. A caller must treat an error as
 * a denial.
 */
export function guard(request: api.GuardRequest, context?: api.Context): Promise<api.Reply<api.GuardDecision>> {
  return call("guard", request, context);
}

/** Says why a shell command is allowed or denied, and everything that is wrong with the policy in force. */
export function guardExplain(request: api.GuardExplainRequest, context?: api.Context): Promise<api.Reply<api.GuardDecision>> {
  return call("guardExplain", request, context);
}

/** Lists the rules in force in a folder, and whose they are. */
export function guardList(request: api.GuardListRequest = {}, context?: api.Context): Promise<api.Reply<api.RuleList>> {
  return call("guardList", request, context);
}

/** Lists the guard's denials, questions, exceptions and rescues. */
export function guardLog(request: api.GuardLogRequest = {}, context?: api.Context): Promise<api.Reply<api.GuardLog>> {
  return call("guardLog", request, context);
}

/** Lets one denied call pass, once, within ten minutes. It asks a person on a terminal, so only the command can do it. */
export function guardAllow(request: api.GuardAllowRequest, context?: api.Context): Promise<api.Reply<api.GuardEvent>> {
  return call("guardAllow", request, context);
}

/** Lists the work that the guard has saved. */
export function rescueList(request: api.RescueListRequest = {}, context?: api.Context): Promise<api.Reply<api.RescueList>> {
  return call("rescueList", request, context);
}

/** Lists the files of one rescue, and how each compares with what is at its path now. */
export function rescueShow(request: api.RescueShowRequest = {}, context?: api.Context): Promise<api.Reply<api.RescueReport>> {
  return call("rescueShow", request, context);
}

/** Puts a rescue's files back, after saving whatever they replace. It stages nothing. */
export function rescueRestore(request: api.RescueRestoreRequest = {}, context?: api.Context): Promise<api.Reply<api.RescueReport>> {
  return call("rescueRestore", request, context);
}

/** Says what is installed, what each harness gets in the working folder, and what needs attention. */
export function status(request: api.StatusRequest = {}, context?: api.Context): Promise<api.Reply<api.StatusReport>> {
  return call("status", request, context);
}

/** Checks the home, the harnesses and the repository in the working folder. */
export function doctor(request: api.DoctorRequest = {}, context?: api.Context): Promise<api.Reply<api.DoctorReport>> {
  return call("doctor", request, context);
}

/**
 * Checks the repository in the working folder: its instruction files, `.mosaic/`, and secrets in either. It needs
 * no home and no harness, and writes nothing.
 */
export function doctorRepo(request: api.DoctorRepoRequest = {}, context?: api.Context): Promise<api.Reply<api.DoctorRepoReport>> {
  return call("doctorRepo", request, context);
}

/** Checks a pack, or a folder laid out like `framework/`. It needs no installed home. */
export function lint(request: api.LintRequest, context?: api.Context): Promise<api.Reply<api.LintReport>> {
  return call("lint", request, context);
}

/** Sets a repository up. Files that are there keep their text, and a second run changes nothing. */
export function bootstrap(request: api.BootstrapRequest = {}, context?: api.Context): Promise<api.Reply<api.BootstrapReport>> {
  return call("bootstrap", request, context);
}

/** Gathers what the preview page shows of this home. Where there is no home, it gives the sample. */
export function previewSnapshot(request: api.PreviewSnapshotRequest = {}, context?: api.Context): Promise<api.Reply<api.Snapshot>> {
  return call("previewSnapshot", request, context);
}

/** Gives a harness's contract with its cost, its files and `doctor`'s findings in them. */
export function previewContract(request: api.PreviewContractRequest, context?: api.Context): Promise<api.Reply<api.ContractPreview>> {
  return call("previewContract", request, context);
}

/** Gives the table of `status` and the listings' costs of `doctor`, as they would be with every harness linked. */
export function previewDelivery(request: api.PreviewDeliveryRequest = {}, context?: api.Context): Promise<api.Reply<api.DeliveryPreview>> {
  return call("previewDelivery", request, context);
}

/** Gives the page's settings, with its working folder inside or outside one pack's scope. Writes nothing. */
export function previewScope(request: api.PreviewScopeRequest, context?: api.Context): Promise<api.Reply<api.NewFile>> {
  return call("previewScope", request, context);
}

/** Checks the name of a file that the user wants to add, and gives its first text. Writes nothing. */
export function previewNewFile(request: api.PreviewNewFileRequest, context?: api.Context): Promise<api.Reply<api.NewFile>> {
  return call("previewNewFile", request, context);
}

/** Gives the bytes to download for an edited text, with the encoding and line ends that its file had. Writes nothing. */
export function previewSaveFile(request: api.PreviewSaveFileRequest, context?: api.Context): Promise<api.Reply<api.PreviewFileBytes>> {
  return call("previewSaveFile", request, context);
}

/** Rehearses an upgrade to the built-in framework on a folder that the caller describes a piece at a time. */
export function previewUpgrade(request: api.PreviewUpgradeRequest = {}, context?: api.Context): Promise<api.Reply<api.UpgradeProgress>> {
  return call("previewUpgrade", request, context);
}
