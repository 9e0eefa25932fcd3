// One installation to break: a built server, with a worker and a Postgres or with the embedded database.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "./client.mjs";
import { Disk } from "./disk.mjs";
import { Postgres } from "./postgres.mjs";
import { familyOf, isAlive, signal } from "./processes.mjs";

const BIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
/** The unit tests keep an empty embedded database here. Making one takes seconds. */
const TEMPLATE = fileURLToPath(new URL("../../node_modules/.cache/nodewise-empty-database/data", import.meta.url));
const SETTING = /^(PORT|HOST|DATABASE_URL|MLFLOW_.*|NODEWISE_(?!BUILD_DIR).*)$/;
const CLEAN_ENV = Object.fromEntries(Object.entries(process.env).filter(([name]) => !SETTING.test(name)));

export class Rig {
  client = new Client();
  /** The running commands, each `{ role, child, exited }`. */
  commands = new Set();
  /** Every process that was alive at a fault. */
  witnesses = [];
  /** What the server has acknowledged and still holds, oldest first. */
  ledger = [];

  constructor(folder, database, mounted) {
    Object.assign(this, { folder, database, temp: path.join(folder, "tmp"), logFile: path.join(folder, "log") });
    fs.mkdirSync(this.temp, { recursive: true });
    this.log = fs.openSync(this.logFile, "a");
    this.disk = new Disk(path.join(folder, "data"), mounted);
    this.databaseDisk = new Disk(database === "embedded" ? this.path("database") : path.join(folder, "pg"), mounted);
    if (database === "postgres") this.postgres = new Postgres(this.databaseDisk.folder, this.log);
  }

  path(...names) {
    return path.join(this.disk.folder, ...names);
  }

  /** The names in a folder of the data directory. */
  names(...folder) {
    try {
      return fs.readdirSync(this.path(...folder));
    } catch (error) {
      if (error.code === "ENOENT") return [];
      throw error;
    }
  }

  note(text) {
    fs.writeSync(this.log, `### ${new Date().toISOString()} ${text}\n`);
  }

  command(role) {
    return [...this.commands].find((command) => command.role === role);
  }

  get processes() {
    return [...this.commands].flatMap(({ child }) => familyOf(child.pid));
  }

  async open() {
    if (!this.postgres && fs.existsSync(TEMPLATE))
      fs.cpSync(TEMPLATE, this.path("database", "data"), { recursive: true });
    await this.postgres?.create();
    await this.postgres?.start();
    await this.startMissing();
  }

  async startMissing() {
    const roles = this.postgres ? ["serve", "worker"] : ["serve"];
    await Promise.all(roles.filter((role) => !this.command(role)).map((role) => this.start(role)));
  }

  start(role) {
    const env = {
      ...CLEAN_ENV,
      PORT: "0",
      TMPDIR: this.temp,
      NODEWISE_DATA_DIR: this.disk.folder,
      ...(this.postgres && { DATABASE_URL: this.postgres.url, NODEWISE_CONCURRENCY: role === "serve" ? "0" : "1" }),
    };
    const child = spawn(process.execPath, [BIN, role], { env, stdio: ["ignore", this.log, "pipe"] });
    const command = { role, child, startedAt: new Date() };
    this.commands.add(command);
    command.exited = new Promise((resolve) => child.on("exit", resolve)).finally(() => this.commands.delete(command));
    return new Promise((resolve, reject) => {
      child.stderr.on("data", (text) => {
        fs.writeSync(this.log, text);
        const name = /is ready (?:at|as worker) (\S+)/.exec(text)?.[1];
        if (name && role === "serve") this.client.url = name;
        if (name) resolve();
      });
      void command.exited.then((code) => reject(new Error(`nodewise ${role} did not start: exit code ${code}`)));
    });
  }

  /**
   * What has no row is swept only once nobody has touched it for ten minutes. This stands in for the wait, and runs
   * when no request is under way.
   */
  async ageLeftovers() {
    const past = new Date(Date.now() - 3600_000);
    for (const parent of ["uploads", "scratch"]) {
      for (const name of this.names(parent))
        await fs.promises.utimes(this.path(parent, name), past, past).catch(() => {});
    }
    await this.postgres?.query(
      "UPDATE model_chunks SET staged_at = staged_at - interval '1 hour' WHERE job_id IS NULL",
    );
  }

  /** Leaves only the log. */
  async close() {
    signal([...this.processes, ...this.witnesses.filter(isAlive)], "SIGKILL");
    await Promise.all([...this.commands].map(({ exited }) => exited));
    await this.postgres?.stop("SIGQUIT");
    for (const disk of [this.databaseDisk, this.disk]) {
      disk.unmount();
      fs.rmSync(disk.folder, { recursive: true, force: true });
    }
  }
}
