import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

/**
 * @typedef {object} Setup
 * @property {string} contract The file that holds the contract.
 * @property {string} servers The file that holds the MCP servers, as JSON.
 * @property {string[]} guard The command that judges a tool call.
 * @property {string[] | null} refresh The command that brings a link up to date; null in a launch.
 * @property {string} whenMissing What to say when the commands' program is gone.
 * @property {number} timeoutSeconds
 */

/** @type {Setup} */
export const setup = {};

const LAUNCHED = Symbol.for("mosaic.launched");
if (!setup.refresh) globalThis[LAUNCHED] = true;

/**
 * A link stands down in a process that Mosaic launched, so that nothing happens twice.
 * @returns {boolean}
 */
export function inCharge() {
  return !(setup.refresh && globalThis[LAUNCHED]);
}

/**
 * @param {string[]} command
 * @param {object} input
 * @returns {Promise<string | null>} Why the command did not succeed, or null when it did.
 */
function failureOf([program, ...args], input) {
  if (!existsSync(program)) return Promise.resolve(setup.whenMissing);
  return new Promise((resolve) => {
    const child = spawn(program, args, {
      stdio: ["pipe", "ignore", "pipe"],
      timeout: setup.timeoutSeconds * 1000,
      killSignal: "SIGKILL",
    });
    let reason = "";
    child.stderr.setEncoding("utf8").on("data", (text) => {
      reason += text;
    });
    child.on("error", (error) => resolve(`Mosaic could not start ${program}: ${error.message}`));
    child.on("close", (code, signal) => {
      // A refresh that succeeds can still have news, such as an edit that it saved.
      if (code === 0 && reason) console.error(reason.trim());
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
 * @returns {Promise<string | null>} The reason to refuse the call, or null to leave it to the harness.
 */
export function denial(cwd, tool, input) {
  return failureOf(setup.guard, { cwd, tool_name: tool, tool_input: input });
}

/**
 * Refreshes a link and reads what it delivers. A link whose home is gone delivers nothing.
 * @returns {Promise<{contract: string | null, servers: Record<string, object>}>}
 */
export async function load() {
  if (setup.refresh) {
    const failure = await failureOf(setup.refresh, {});
    if (failure) console.error(failure);
    if (![setup.contract, setup.servers].every(existsSync)) return { contract: null, servers: {} };
  }
  return {
    contract: readFileSync(setup.contract, "utf8"),
    servers: JSON.parse(readFileSync(setup.servers, "utf8")),
  };
}
