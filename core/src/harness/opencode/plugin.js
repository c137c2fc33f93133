import { denial, inCharge, load, setup } from "../driver/bridge.js";

/** @param {{directory: string}} project */
export const Mosaic = async ({ directory }) => ({
  config: async (config) => {
    if (!inCharge()) return;
    const { contract, servers } = await load();
    const instructions = config.instructions ?? [];
    if (contract !== null && !instructions.includes(setup.contract)) {
      config.instructions = [...instructions, setup.contract];
    }
    config.mcp = { ...servers, ...config.mcp };
  },
  "tool.execute.before": async ({ tool }, { args }) => {
    const reason = inCharge() ? await denial(directory, tool, args) : null;
    if (reason !== null) throw new Error(reason);
  },
});
