// A Postgres server of a test's own, on loopback, with a self-signed certificate for the name "localhost".
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net, { type AddressInfo } from "node:net";
import os from "node:os";
import path from "node:path";

const FIND =
  "command -v openssl >/dev/null && { command -v pg_ctl || ls /usr/lib/postgresql/*/bin/pg_ctl | sort -V | tail -n 1; }";
const pgCtl = spawnSync("sh", ["-c", FIND], { encoding: "utf8" }).stdout.trim();
/** The folder of Postgres's programs, if they and openssl are installed. */
export const PROGRAMS = pgCtl && path.dirname(fs.realpathSync(pgCtl));

/** Postgres refuses to run as root. */
const OWNER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export class Cluster {
  readonly folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-pg-"));
  port = 0;

  /** `rules` are the lines of pg_hba.conf for TCP. The users "either", "encrypted", "plain" and "certified" exist. */
  async create(rules: string[]): Promise<void> {
    if (OWNER) fs.chownSync(this.folder, OWNER.uid, OWNER.gid);
    this.#run(
      `${PROGRAMS}/initdb`,
      "--username=either --auth=trust --encoding=UTF8 --locale=C --no-sync data".split(" "),
    );
    this.certify("server", "localhost");
    this.certify("client", "certified");
    fs.writeFileSync(path.join(this.folder, "data/pg_hba.conf"), ["local all all trust", ...rules, ""].join("\n"));
    this.port = await freePort();
    this.restart({ ssl: true });
    const users = ["encrypted", "plain", "certified"].map((user) => `CREATE USER ${user} SUPERUSER;`).join("");
    this.#run(`${PROGRAMS}/psql`, [
      "-X",
      `host=${this.folder} port=${this.port} user=either dbname=postgres`,
      "-c",
      users,
    ]);
  }

  /** Makes NAME.crt and NAME.key in the folder. */
  certify(name: string, subject: string): void {
    const key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
    this.#run("openssl", `req -x509 ${key} -subj /CN=${subject} -keyout ${name}.key -out ${name}.crt`.split(" "));
  }

  restart({ ssl }: { ssl: boolean }): void {
    const settings = [
      `port=${this.port}`,
      "listen_addresses=127.0.0.1",
      `unix_socket_directories=${this.folder}`,
      "fsync=off",
      `ssl=${ssl}`,
      "ssl_cert_file=../server.crt",
      "ssl_key_file=../server.key",
      "ssl_ca_file=../client.crt",
    ];
    const options = settings.map((setting) => `-c ${setting}`).join(" ");
    this.#run(pgCtl, ["restart", "--wait", "--pgdata=data", "--log=log", "-o", options]);
  }

  remove(): void {
    this.#run(pgCtl, ["stop", "--mode=immediate", "--pgdata=data"]);
    fs.rmSync(this.folder, { recursive: true });
  }

  #run(program: string, args: string[]): void {
    execFileSync(program, args, { ...OWNER, cwd: this.folder, stdio: "pipe" });
  }
}
