import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Client } from "../api/client.js";
import type { Storage } from "../db/databases.js";

export const BIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** The environment less any setting of the developer's own. */
export const CLEAN_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(PORT|HOST|DATABASE_URL|NODEWISE_(?!BUILD_DIR).*)$/.test(name)),
);

/** The built `nodewise serve`, on a port of its own choice. */
export class ServerProcess {
  private constructor(
    private readonly child: ChildProcess,
    readonly client: Client,
  ) {}

  static start({ dataDir, databaseUrl = "" }: Storage, settings: Record<string, string> = {}): Promise<ServerProcess> {
    const env = { ...CLEAN_ENV, ...settings, PORT: "0", NODEWISE_DATA_DIR: dataDir, DATABASE_URL: databaseUrl };
    const child = spawn(process.execPath, [BIN, "serve"], { env, stdio: ["ignore", "ignore", "pipe"] });
    let output = "";
    return new Promise((resolve, reject) => {
      child.stderr.on("data", (text) => {
        output += text;
        const url = /ready at (\S+) /.exec(output)?.[1];
        if (url) resolve(new ServerProcess(child, new Client(url)));
      });
      child.on("close", () => reject(new Error(output)));
    });
  }

  /** Resolves to the exit code. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    if (this.child.kill(signal)) await once(this.child, "exit");
    return this.child.exitCode;
  }
}
