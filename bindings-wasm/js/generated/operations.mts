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

  /** Unlinks every harness and removes the framework's files. Everything in the home that is the user's stays. */
  uninstall(request: api.UninstallRequest = {}): api.Reply<api.UninstallReport> {
    return this.call("uninstall", request);
  }

  /** Answers a start hook, making the home ready first as a launch does. */
  hook(request: api.HookRequest): api.Reply<api.HookReply> {
    return this.call("hook", request);
  }

  /** Checks the home, the harnesses and the repository in the working folder. */
  doctor(request: api.DoctorRequest = {}): api.Reply<api.DoctorReport> {
    return this.call("doctor", request);
  }
}
