/** @param {ReturnType<typeof bridge>} mosaic */
// biome-ignore lint/correctness/noUnusedVariables: the last statement of the finished file calls it
function plugin({ takeCharge, inCharge, denial, load }) {
  takeCharge();
  return async (pi) => {
    if (!inCharge()) return;
    pi.on("tool_call", async ({ toolName, input }, { cwd }) => {
      const reason = await denial(cwd, toolName, input);
      return reason === null ? undefined : { block: true, reason };
    });

    // Read while loading: Pi stops on an error here, but sends the request after one in a handler.
    const { contract, servers } = await load();
    if (contract !== null) {
      pi.on("before_agent_start", ({ systemPrompt, systemPromptOptions }) => {
        // Older releases have no sections, and take the whole prompt back.
        if (!systemPromptOptions?.sections) return { systemPrompt: `${systemPrompt}\n\n${contract}` };
        systemPromptOptions.sections.mosaic = contract;
      });
    }
    for (const [name, server] of Object.entries(servers)) {
      try {
        if (!pi.registerMcpServer) throw new Error("that needs Pi 0.99.0 or later.");
        pi.registerMcpServer(name, server);
      } catch (error) {
        console.error(`Mosaic left out the MCP server ${name}, because ${error.message}`);
      }
    }
  };
}
