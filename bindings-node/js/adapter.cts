// The replacement for the earlier installer's file adapter. Each method is one operation of the core.
import type { ChangeReport, Context, InstallAction, JsonValue, Reply } from "../generated/types.js";
import { call, callSync, syncRequest } from "./addon.cjs";

export type SoulConfig = {
  agentName?: string;
  roleDescription?: string;
  communicationStyle?: string;
  accessibility?: string;
  customGuardrails?: string;
};

export type UserConfig = { userName?: string; pronouns?: string; timezone?: string; background?: string };

export type GitProvider = { name: string; url: string; cli: string; purpose: string };

export type ToolsConfig = { gitProviders?: GitProvider[]; credentialsLocation?: string };

export type ResolvedConfig = { soul: SoulConfig; user: UserConfig; tools: ToolsConfig };

/** The interface of {@link FileConfigAdapter}, for code that takes a stand-in too. */
export type ConfigService = Pick<FileConfigAdapter, keyof FileConfigAdapter>;

export class FileConfigAdapter {
  readonly #context: Context;
  readonly #sourceDir: string | undefined;

  /** Without a `sourceDir`, the framework is the one that the home remembers, or else the built-in one. */
  constructor(mosaicHome: string, sourceDir?: string) {
    // Without this check a missing path would mean the user's own home, which the caller did not ask for.
    if (typeof mosaicHome !== "string" || mosaicHome === "") {
      throw new TypeError("mosaicHome must be the path of a folder");
    }
    this.#context = { home: mosaicHome };
    this.#sourceDir = sourceDir;
  }

  /** Installs, upgrades or migrates the home. The reply says what changed and where any edit was saved. */
  async syncFramework(action: InstallAction): Promise<Reply<ChangeReport>> {
    return call("upgrade", syncRequest(action, this.#sourceDir), this.#context);
  }

  readSoul(): Promise<SoulConfig> {
    return this.#read("soul");
  }

  /** Changes the fields that are given, and keeps the rest of the file. An empty string clears a field. */
  writeSoul(config: SoulConfig): Promise<void> {
    return this.#write("soul", config);
  }

  readUser(): Promise<UserConfig> {
    return this.#read("user");
  }

  /** Changes the given fields, as {@link writeSoul} does. */
  writeUser(config: UserConfig): Promise<void> {
    return this.#write("user", config);
  }

  readTools(): Promise<ToolsConfig> {
    return this.#read("tools");
  }

  /** Changes the given fields, as {@link writeSoul} does. */
  writeTools(config: ToolsConfig): Promise<void> {
    return this.#write("tools", config);
  }

  async readAll(): Promise<ResolvedConfig> {
    const { soul, user, tools } = await call("configShow", {}, this.#context);
    return { soul, user, tools };
  }

  /** The value of a key such as `soul.agentName`, or `undefined` if it is blank. */
  async getValue(key: string): Promise<JsonValue | undefined> {
    return (await call("configGet", { key }, this.#context)).value ?? undefined;
  }

  /** Changes one key, and returns the value that it had. */
  async setValue(key: string, value: JsonValue): Promise<JsonValue | undefined> {
    // JSON would drop the key, and nothing would be set.
    if (value === undefined) throw new TypeError("value is missing; null clears a key");
    const previous = await this.getValue(key);
    await call("configSet", { values: { [key]: value } }, this.#context);
    return previous;
  }

  /** The path of a section's file, or of the home. */
  getConfigPath(section?: keyof ResolvedConfig): string {
    return callSync("configPath", { section }, this.#context).path;
  }

  /** Whether the framework is installed and there is a persona. */
  isInitialized(): boolean {
    return callSync("configPath", {}, this.#context).initialized;
  }

  async #read<Section extends keyof ResolvedConfig>(section: Section): Promise<ResolvedConfig[Section]> {
    return (await this.getValue(section)) as ResolvedConfig[Section];
  }

  async #write<Section extends keyof ResolvedConfig>(
    section: Section,
    config: ResolvedConfig[Section],
  ): Promise<void> {
    const values = Object.entries(config).map(([field, value]) => [`${section}.${field}`, value]);
    await call("configSet", { values: Object.fromEntries(values) }, this.#context);
  }
}

export function createConfigService(mosaicHome: string, sourceDir?: string): ConfigService {
  return new FileConfigAdapter(mosaicHome, sourceDir);
}
