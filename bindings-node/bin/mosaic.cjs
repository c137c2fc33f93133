#!/usr/bin/env node
// The `mosaic` command of the npm package, which runs the native binary.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { constants } = require("node:os");
const { isatty } = require("node:tty");
const { locate } = require("./locate.cjs");

/** @type {NodeJS.Signals[]} */
const FORWARDED = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"];
/** @type {NodeJS.Signals[]} */
const FROM_KEYBOARD = ["SIGINT", "SIGQUIT"];

/** @param {unknown} error */
function fail(error) {
  process.stderr.write(`error: ${error instanceof Error ? error.message : error}\n`);
  process.exitCode = 2;
}

/**
 * Runs the binary as a child, and ends as it does.
 * @param {string} binary
 * @param {string[]} args
 */
function supervise(binary, args) {
  // A terminal sends Ctrl-C to the child as well, and a harness takes a second one as an order to quit.
  const onTerminal = [0, 1, 2].some(isatty);
  for (const signal of FORWARDED) {
    process.on(signal, () => {
      if (!(onTerminal && FROM_KEYBOARD.includes(signal))) child.kill(signal);
    });
  }

  const child = spawn(binary, args, { stdio: "inherit" });
  child.on("error", fail);
  child.on("exit", (status, signal) => {
    if (signal === null) process.exit(status);
    // If Node survives the signal, as it does SIGPIPE, it exits with the shell's code for that signal.
    process.exitCode = 128 + constants.signals[signal];
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

try {
  const binary = locate("mosaic");
  const args = process.argv.slice(2);
  // A failed execve aborts Node, so the permission is checked first.
  fs.accessSync(binary, fs.constants.X_OK);
  // From Node 22.15 the binary can replace this process, so no signal has to be forwarded.
  if ("execve" in process && typeof process.execve === "function") {
    process.execve(binary, [binary, ...args], process.env);
  } else {
    supervise(binary, args);
  }
} catch (error) {
  fail(error);
}
