/**
 * Serves both generations of OpenCode: version 1 calls `server`, and version 2 calls `setup`.
 * @param {ReturnType<typeof bridge>} mosaic
 */
// biome-ignore lint/correctness/noUnusedVariables: the last statement of the finished file calls it
function plugin({ setup, takeCharge, inCharge, judge, load, granted, assets, instructionsAfter }) {
  // A background service outlives the launch whose variables it inherited, and serves later bare starts.
  const isService = process.argv[2] === "serve" && process.argv.includes("--service");
  if (!isService) takeCharge();

  /** What the guard has to tell the model, by call, until that call's result is there. */
  const remarks = new Map();

  async function guard(id, directory, tool, input, circumstances) {
    if (!inCharge()) return;
    const { denial, remark } = await judge(directory, tool, input, circumstances);
    if (denial !== null) throw new Error(denial);
    if (remark) remarks.set(id, remark);
  }

  /** @returns {Promise<string>} All that the model is told with a call's result. */
  async function toldAfter(id, ...call) {
    const remark = remarks.get(id);
    remarks.delete(id);
    return [remark, await instructionsAfter(...call)].filter(Boolean).join("\n\n");
  }

  /** Joins a command's parts. A number stands for that argument, and null for all of them. */
  function filled({ parts }, typed) {
    const words = [...typed.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
      (match) => match[1] ?? match[2] ?? match[3],
    );
    return parts.map((part) => (typeof part === "number" ? (words[part] ?? "") : (part ?? typed))).join("");
  }

  function version1({ directory }) {
    let access = null;
    const ownCommands = new Map();
    return {
      config: async (config) => {
        if (!inCharge()) return;
        const { contract, contractFile, servers } = await load(directory);
        const instructions = config.instructions ?? [];
        if (contract !== null && !instructions.includes(contractFile)) {
          config.instructions = [...instructions, contractFile];
        }
        config.mcp = { ...servers, ...config.mcp };

        const { skillFolders, commands, agents } = assets(directory);
        config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), ...skillFolders] };
        config.agent = { ...agents, ...config.agent };
        config.command ??= {};
        for (const [name, command] of Object.entries(commands)) {
          if (Object.hasOwn(config.command, name)) continue;
          config.command[name] = { description: command.description, template: `/${name}` };
          ownCommands.set(name, command);
        }

        access = granted();
        if (access === null) return;
        const own = typeof config.permission === "string" ? { "*": config.permission } : config.permission;
        // A copy would get past a rule of the user's that names the original.
        const ofAgents = Object.values(config.agent ?? {}).map((agent) => agent.permission);
        if (JSON.stringify([own, ofAgents]).includes("STANDARDS")) access.copies = {};
        // Keys are patterns, and the last match wins. The `?` keeps this key apart from the user's, and before it.
        config.permission = { "external_director?": access.rules, ...own };
      },
      "command.execute.before": async ({ command, arguments: typed }, { parts }) => {
        const part = ownCommands.has(command) && parts.find(({ type }) => type === "text");
        if (part) part.text = filled(ownCommands.get(command), typed);
      },
      "tool.execute.after": async ({ tool, callID, sessionID, args }, result) => {
        const text = await toldAfter(callID, directory, sessionID, tool, args);
        if (text) result.output += `\n\n${text}`;
      },
      event: async ({ event }) => {
        if (event.type === "session.compacted")
          await instructionsAfter(directory, event.properties.sessionID);
      },
      "tool.execute.before": async ({ tool, callID }, { args }) => {
        await guard(callID, directory, tool, args, { folders_allowed: access !== null });
        if (tool === "read" && Object.hasOwn(access?.copies ?? {}, args.filePath)) {
          args.filePath = access.copies[args.filePath];
        }
      },
    };
  }

  async function version2(context) {
    const { location, session, tool } = context;
    // The hook also hears each call that a script in `execute` makes.
    await tool.hook("execute.before", (call) => guard(call.id, location.directory, call.tool, call.input));

    // A service sets a plugin up once and then runs for days, so each request loads afresh.
    await session.hook("context", async ({ system }) => {
      if (!inCharge()) return;
      const { contract, failure } = await load(location.directory);
      if (contract !== null && !system.some(({ text }) => text?.includes(contract.trim()))) {
        system.push({ type: "text", text: contract });
      }
      // Nobody reads what a service prints.
      if (failure) system.push({ type: "text", text: `Tell the user: ${failure}` });
    });

    // An error in `setup` would drop the two hooks above, in silence.
    await addServers(context).catch(console.error);
    await addAssets(context).catch(console.error);
  }

  async function addAssets({ agent, command, location, session, skill, tool }) {
    await tool.hook("execute.after", async (call) => {
      const text =
        call.result && (await toldAfter(call.id, location.directory, call.sessionID, call.tool, call.input));
      if (text) call.result = { ...call.result, content: [...call.result.content, { type: "text", text }] };
    });
    if (inCharge()) await load(location.directory);
    let current = assets(location.directory);
    await skill.transform((known) => {
      for (const [id, description] of Object.entries(current.skills)) {
        const path = `${current.skillFolders[0]}/${id}/SKILL.md`;
        if (!existsSync(path) || known.get(id)) continue;
        known.add({ id, name: id, description, path, content: readFileSync(path, "utf8") });
      }
    });
    await command.transform((known) => {
      for (const [name, own] of Object.entries(current.commands)) {
        const execute = ({ prompt, sessionID, delivery }) =>
          session.prompt({ ...prompt, sessionID, delivery, text: filled(own, prompt.text) });
        known.add({ name, description: own.description, execute });
      }
    });
    await agent.transform((known) => {
      for (const [id, { description, mode, permission, prompt }] of Object.entries(current.agents)) {
        if (known.get(id)) continue;
        const denials = Object.entries(permission).map(([action, effect]) => ({
          action,
          resource: "*",
          effect,
        }));
        known.update(id, (draft) => {
          Object.assign(draft, { description, mode, system: prompt });
          draft.permissions.push(...denials);
        });
      }
    });
    await session.hook("prompt", async () => {
      if (JSON.stringify(assets(location.directory)) === JSON.stringify(current)) return;
      current = assets(location.directory);
      await Promise.all([
        agent.reload(location.directory),
        command.reload(location.directory),
        skill.reload(location.directory),
      ]);
    });
  }

  async function addServers({ location, mcp, session }) {
    let servers = {};
    await mcp.transform((known) => {
      for (const [name, server] of Object.entries(servers)) {
        if (!known.get(name)) known.set(name, { ...server, codemode: false });
      }
    });
    const isStarting = ({ name, status }) => Object.hasOwn(servers, name) && status.status === "pending";
    async function update() {
      const current = inCharge() ? (await load(location.directory)).servers : {};
      if (JSON.stringify(current) === JSON.stringify(servers)) return;
      servers = current;
      await mcp.reload(location.directory);
      // OpenCode does not wait for a server, so the first request would lack its tools.
      const deadline = Date.now() + setup.timeoutSeconds * 1000;
      const pause = () => new Promise((resolve) => setTimeout(resolve, 250));
      do await pause();
      while (Date.now() < deadline && (await mcp.list()).data.some(isStarting));
      await pause();
    }
    await session.hook("prompt", () => update().catch(console.error));
  }

  return {
    // A project's settings can remove a plugin by its id, so this one has an id that they cannot know.
    id: `mosaic-${crypto.randomUUID()}`,
    server: async (project) => version1(project),
    // Version 1 calls this too, with none of the parts.
    setup: async (context) => (context.tool?.hook ? version2(context) : undefined),
  };
}
