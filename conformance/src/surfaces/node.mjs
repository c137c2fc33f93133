// Answers each line of JSON through the package's public exports: `{"COMMAND": ARGUMENT}`.
import { createInterface } from "node:readline";

let machine;

function functionFor(api, operation) {
  if (operation in api) return api[operation].bind(api);
  throw new Error(
    `There is no function ${operation}: run \`cargo run -p mosaic-declarations\`, and rebuild.`,
  );
}

function withContent(entry, change) {
  return typeof entry.content === "object" ? { ...entry, content: change(entry.content) } : entry;
}

const commands = {
  async addon({ context, operation, request }) {
    return functionFor(await import("mosaic-contract"), operation)(request, context);
  },
  async start() {
    const { load, Machine } = await import("mosaic-contract/wasm");
    if (machine) machine.free();
    else await load();
    machine = new Machine();
  },
  call({ context, operation, request }) {
    machine.context = context;
    return functionFor(machine, operation)(request);
  },
  put: (entries) =>
    machine.put(entries.map((entry) => withContent(entry, (bytes) => Uint8Array.from(bytes)))),
  remove: (path) => machine.remove(path),
  list: (folder) => machine.list(folder).map((entry) => withContent(entry, (bytes) => [...bytes])),
};

async function answer(line) {
  const [[name, argument]] = Object.entries(JSON.parse(line));
  try {
    return { reply: (await commands[name](argument)) ?? null };
  } catch (error) {
    if (!(error instanceof Error && error.name === "MosaicError")) throw error;
    return { error: { ...error, message: error.message } };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(`${JSON.stringify(await answer(line))}\n`);
}
