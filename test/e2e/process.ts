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

type Settings = Record<string, string>;

/** Resolves, once the command is ready, to its process and its URL or id. */
function launch(
  command: string,
  { dataDir, databaseUrl = "" }: Storage,
  settings: Settings,
): Promise<[ChildProcess, string]> {
  const env = { ...CLEAN_ENV, ...settings, PORT: "0", NODEWISE_DATA_DIR: dataDir, DATABASE_URL: databaseUrl };
  const child = spawn(process.execPath, [BIN, command], { env, stdio: ["ignore", "ignore", "pipe"] });
  let output = "";
  return new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => {
      output += text;
      const name = /ready (?:at|as worker) (\S+)\s/.exec(output)?.[1];
      if (name) resolve([child, name]);
    });
    child.on("close", () => reject(new Error(output)));
  });
}

class Command {
  constructor(private readonly child: ChildProcess) {}

  /** Resolves to the exit code. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    if (this.child.kill(signal)) await once(this.child, "exit");
    return this.child.exitCode;
  }
}

/** The built `nodewise serve`, on a port of its own choice. */
export class ServerProcess extends Command {
  private constructor(
    child: ChildProcess,
    readonly client: Client,
  ) {
    super(child);
  }

  static async start(storage: Storage, settings: Settings = {}): Promise<ServerProcess> {
    const [child, url] = await launch("serve", storage, settings);
    return new ServerProcess(child, new Client(url));
  }
}

/** The built `nodewise worker`. */
export class WorkerProcess extends Command {
  private constructor(
    child: ChildProcess,
    readonly id: string,
  ) {
    super(child);
  }

  static async start(storage: Storage, settings: Settings = {}): Promise<WorkerProcess> {
    return new WorkerProcess(...(await launch("worker", storage, settings)));
  }
}
