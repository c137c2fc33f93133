import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";

/**
 * A link may travel between machines, so there a path may start with `~/`.
 * @typedef {object} Setup
 * @property {string | null} access The file that describes what agents are granted, if the plugin grants it.
 * @property {string} assets The file that holds the `Assets`.
 * @property {string} contract The file that holds the contract.
 * @property {string} servers The file that holds the MCP servers, as JSON.
 * @property {string[]} guard The command that judges a tool call.
 * @property {string[] | null} refresh The command that brings a link up to date; null in a launch.
 * @property {string[]} scoped The command that follows a tool call with the instructions for its files.
 * @property {string} whenMissing What to say when the commands' program is gone.
 * @property {{record: string, message: string} | null} notSetUp For a link: the file that a machine without Mosaic
 * lacks, and what to say there.
 * @property {number} timeoutSeconds
 */

/**
 * @typedef {object} Assets
 * @property {string[]} skillFolders
 * @property {string[]} commandFolders
 * @property {Record<string, string>} skills Each description, by name.
 * @property {Record<string, {description: string, parts: (string | number | null)[]}>} commands
 * @property {Record<string, {description: string, prompt: string, permission: Record<string, string>}>} agents
 * @property {boolean} hasScoped Whether any instruction holds only for some files.
 */

/** @param {Setup} written */
// biome-ignore lint/correctness/noUnusedVariables: the last statement of the finished file calls it
function bridge(written) {
  const expand = (_, value) => (value?.startsWith?.("~/") ? homedir() + value.slice(1) : value);
  /** @type {Setup} */
  const setup = JSON.parse(JSON.stringify(written), expand);
  const LAUNCHED = Symbol.for("mosaic.launched");
  const isLink = setup.refresh !== null;

  /** Makes a link in this process stand down for a launch, so that nothing happens twice. */
  function takeCharge() {
    if (!isLink) globalThis[LAUNCHED] = true;
  }

  /** @returns {boolean} */
  function inCharge() {
    return isLink !== Boolean(globalThis[LAUNCHED]);
  }

  /** Whether the link came with someone's dotfiles to a machine on which Mosaic has linked nothing. */
  function lacksMosaic() {
    return isLink && !existsSync(setup.guard[0]) && !existsSync(setup.notSetUp.record);
  }

  /**
   * @param {string[]} command
   * @param {object} input
   * @param {(text: string) => void} [onOutput]
   * @param {string} [cwd]
   * @returns {Promise<string | null>} Why the command did not succeed, or null when it did.
   */
  function failureOf([program, ...args], input, onOutput, cwd) {
    if (!existsSync(program)) return Promise.resolve(setup.whenMissing);
    return new Promise((resolve) => {
      const child = spawn(program, args, {
        cwd,
        stdio: ["pipe", onOutput ? "pipe" : "ignore", "pipe"],
        timeout: setup.timeoutSeconds * 1000,
        killSignal: "SIGKILL",
      });
      child.stdout?.setEncoding("utf8").on("data", onOutput);
      let reason = "";
      child.stderr.setEncoding("utf8").on("data", (text) => {
        reason += text;
      });
      child.on("error", (error) => resolve(`Mosaic could not start ${program}: ${error.message}`));
      child.on("close", (code, signal) => {
        resolve(code === 0 ? null : reason.trim() || `${program} failed (${signal ?? code}).`);
      });
      // A program that stops reading early still answers through its exit status.
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify(input));
    });
  }

  /**
   * @param {string} cwd
   * @param {string} tool
   * @param {object} input
   * @param {object} [circumstances] What else the guard has to know.
   * @returns {Promise<{denial: string | null, question?: string, remark?: string}>} The reason to refuse the call,
   * or else what to ask the person first, and what to tell the model with the call's result.
   */
  async function judge(cwd, tool, input, circumstances) {
    if (lacksMosaic()) return { denial: null };
    let output = "";
    const call = { cwd, tool_name: tool, tool_input: input, ...circumstances };
    const denial = await failureOf(setup.guard, call, (text) => {
      output += text;
    });
    const said = denial === null && output ? JSON.parse(output).hookSpecificOutput : undefined;
    return { denial, question: said?.permissionDecisionReason, remark: said?.additionalContext };
  }

  let lastNews = null;
  /** Where a scoped pack holds, a refresh names other files than the link's. One process may serve many folders. */
  const filesByFolder = new Map();
  const filesIn = (cwd) => filesByFolder.get(cwd) ?? setup;

  /** @returns {Promise<string | null>} What went wrong, for the model to pass on. The user hears each thing once. */
  async function refresh(cwd) {
    let output = "";
    const collect = (text) => {
      output += text;
    };
    const failure = lacksMosaic() ? setup.notSetUp.message : await failureOf(setup.refresh, {}, collect, cwd);
    // A refresh that succeeds can still have news, such as an edit that it saved.
    const reply = failure === null && output ? JSON.parse(output) : {};
    filesByFolder.set(cwd, reply.filesHere);
    const news = failure ?? reply.systemMessage;
    if (news && news !== lastNews) console.error(news);
    lastNews = news;
    return failure ?? reply.hookSpecificOutput?.additionalContext ?? null;
  }

  /** Leaves out each server that `needs` an unset variable, and joins each header that is a list of pieces. */
  function withVariables(servers) {
    const ready = {};
    for (const [name, { needs = [], ...server }] of Object.entries(servers)) {
      const unset = needs.find((variable) => !process.env[variable]);
      if (unset) {
        console.error(`Mosaic left out the MCP server ${name}, because the variable ${unset} is not set.`);
        continue;
      }
      for (const [header, pieces] of Object.entries(server.headers ?? {})) {
        const fill = (piece) => (piece.variable ? process.env[piece.variable] : piece);
        if (Array.isArray(pieces)) server.headers[header] = pieces.map(fill).join("");
      }
      ready[name] = server;
    }
    return ready;
  }

  /**
   * Refreshes a link and reads what it delivers in a folder, by default the working one.
   * A link whose home is gone delivers nothing.
   * @returns {Promise<{contract: string | null, contractFile: string, servers: Record<string, object>, failure: string | null}>}
   */
  async function load(cwd) {
    const failure = isLink ? await refresh(cwd) : null;
    const files = filesIn(cwd);
    if (isLink && ![files.contract, files.servers].every(existsSync)) {
      return { contract: null, contractFile: files.contract, servers: {}, failure };
    }
    return {
      contract: readFileSync(files.contract, "utf8"),
      contractFile: files.contract,
      servers: withVariables(JSON.parse(readFileSync(files.servers, "utf8"))),
      failure,
    };
  }

  /** @returns {{rules: Record<string, string>, copies: Record<string, string>} | null} */
  function granted() {
    return existsSync(setup.access) ? JSON.parse(readFileSync(setup.access, "utf8")) : null;
  }

  /** @returns {Assets} What the last `load` has brought up to date. */
  function assets(cwd) {
    const none = {
      skillFolders: [],
      commandFolders: [],
      skills: {},
      commands: {},
      agents: {},
      hasScoped: false,
    };
    const path = filesIn(cwd).assets;
    return inCharge() && existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : none;
  }

  /**
   * Reports a finished tool call, or without a tool that the conversation was compacted.
   * @returns {Promise<string | null>} The instructions to add to the call's result.
   */
  async function instructionsAfter(cwd, session, tool, input) {
    if (!assets(cwd).hasScoped) return null;
    let output = "";
    const call = { cwd, session_id: session, tool_name: tool, tool_input: input };
    const failure = await failureOf(setup.scoped, call, (text) => {
      output += text;
    });
    if (failure) console.error(failure);
    return failure === null && output ? JSON.parse(output).hookSpecificOutput.additionalContext : null;
  }

  return { assets, instructionsAfter, setup, takeCharge, inCharge, judge, load, granted };
}
