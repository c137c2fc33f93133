/** @param {ReturnType<typeof bridge>} mosaic */
// biome-ignore lint/correctness/noUnusedVariables: the last statement of the finished file calls it
function plugin({ takeCharge, inCharge, judge, load, assets, instructionsAfter }) {
  takeCharge();
  return async (pi) => {
    if (!inCharge()) return;
    const remarks = new Map();
    pi.on("tool_call", async ({ toolName, toolCallId, parentToolCallId, input }, { cwd, hasUI, ui }) => {
      // A program that drives Pi counts as an interface too, and might never answer.
      const circumstances = { can_ask: Boolean(hasUI && process.stdin.isTTY) };
      const { denial, question, remark } = await judge(cwd, toolName, input, circumstances);
      if (denial !== null) return { block: true, reason: denial };
      if (question && !(await ui.confirm("Allow this?", question))) {
        return { block: true, reason: `${question}\nThe user was asked, and said no.` };
      }
      if (remark) remarks.set(parentToolCallId ?? toolCallId, remark);
    });
    pi.on("tool_result", ({ toolCallId, content }) => {
      const text = remarks.get(toolCallId);
      if (remarks.delete(toolCallId)) return { content: [...content, { type: "text", text }] };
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
    pi.on("resources_discover", () => ({
      skillPaths: assets().skillFolders,
      promptPaths: assets().commandFolders,
    }));
    pi.on("tool_result", async ({ toolName, input, content }, { cwd, sessionManager }) => {
      const text = await instructionsAfter(cwd, sessionManager.getSessionId(), toolName, input);
      return text === null ? undefined : { content: [...content, { type: "text", text }] };
    });
    pi.on("session_compact", (_, { cwd, sessionManager }) =>
      instructionsAfter(cwd, sessionManager.getSessionId()),
    );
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
