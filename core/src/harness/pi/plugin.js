import { denial, inCharge, load } from "../driver/bridge.js";

export default async (pi) => {
  if (!inCharge()) return;
  pi.on("tool_call", async ({ toolName, input }, { cwd }) => {
    const reason = await denial(cwd, toolName, input);
    return reason === null ? undefined : { block: true, reason };
  });

  // Read while loading: Pi stops on an error here, but sends the request after one in a handler.
  const { contract, servers } = await load();
  if (contract !== null) {
    pi.on("before_agent_start", ({ systemPromptOptions }) => {
      systemPromptOptions.sections.mosaic = contract;
    });
  }
  for (const [name, server] of Object.entries(servers)) pi.registerMcpServer(name, server);
};
