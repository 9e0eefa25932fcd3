// A Postgres server of the suite's own, which it is free to kill. It listens only on a socket in its folder.
import { execFile, execSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { familyOf, isAlive, signal } from "./processes.mjs";
import { until } from "./waiting.mjs";

/** Postgres refuses to run as root. */
const NOBODY = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
const FIND = "command -v initdb || find /usr/lib/postgresql -name initdb 2>/dev/null | sort -V | tail -n 1";

/** The folder of Postgres's programs, if it is installed. */
export function findPostgres() {
  const initdb = execSync(FIND, { encoding: "utf8" }).trim();
  return initdb ? path.dirname(fs.realpathSync(initdb)) : undefined;
}

export class Postgres {
  constructor(folder, log) {
    Object.assign(this, { folder, log, programs: findPostgres() });
    this.url = `postgres://nodewise@localhost/postgres?host=${folder}`;
    this.pool = new pg.Pool({ connectionString: this.url, max: 1 }).on("error", () => {});
  }

  async create() {
    if (NOBODY.uid) fs.chownSync(this.folder, NOBODY.uid, NOBODY.gid);
    // With short log segments, a full disk meets the log as well as the tables.
    const options = "--username=nodewise --auth=trust --encoding=UTF8 --locale=C --no-sync --wal-segsize=1 data";
    await promisify(execFile)(path.join(this.programs, "initdb"), options.split(" "), { ...NOBODY, cwd: this.folder });
  }

  /** Starts it if it is not running, as a service manager would. */
  async start() {
    const settings = ["listen_addresses=", `unix_socket_directories=${this.folder}`, "max_wal_size=16MB"];
    const args = ["-D", "data", ...settings.flatMap((setting) => ["-c", setting])];
    await until("Postgres to start", () => {
      if (!this.child || this.child.exitCode !== null || this.child.signalCode) {
        const stdio = ["ignore", this.log, this.log];
        this.child = spawn(path.join(this.programs, "postgres"), args, { ...NOBODY, cwd: this.folder, stdio });
      }
      return this.query("SELECT 1");
    });
  }

  async stop(name) {
    const family = familyOf(this.child?.pid);
    signal(name === "SIGKILL" ? family : family.slice(0, 1), name);
    await until("Postgres to end", () => !family.some(isAlive), { everyMs: 10 });
  }

  async query(sql) {
    // The connection may have died with a server before this one.
    const ask = () => this.pool.query(sql);
    return (await ask().catch(ask)).rows;
  }
}
