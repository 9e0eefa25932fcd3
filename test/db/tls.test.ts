import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import pg from "pg";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { connect } from "../../src/db/connection.js";
import { Connections } from "../../src/db/postgres/connections.js";
import { Cluster, PROGRAMS } from "./cluster.js";
import { silent } from "./databases.js";

const MODES = ["", "disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
const HOW =
  "SELECT CASE WHEN ssl THEN 'encrypted' ELSE 'plain' END AS how FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

function byPsql(url: string): string {
  return spawnSync(`${PROGRAMS}/psql`, ["-XAtw", url, "-c", HOW], { encoding: "utf8" }).stdout.trim() || "refused";
}

async function byNodewise(url: string): Promise<string> {
  try {
    const pool = new pg.Pool((await Connections.to(url, silent)).config);
    return (await pool.query(HOW).finally(() => pool.end())).rows[0].how;
  } catch {
    return "refused";
  }
}

describe.skipIf(!PROGRAMS)("sslmode (needs Postgres's programs and openssl)", () => {
  let cluster: Cluster;
  const file = (name: string): string => path.join(cluster.folder, name);

  function urlOf(query: Record<string, string>, user = "either", host = "localhost"): string {
    const given = Object.entries(query).filter(([, value]) => value);
    return `postgres://${user}@${host}:${cluster.port}/postgres?${new URLSearchParams(given)}`;
  }

  /** Gives the outcomes, so that a test can see that they are not all refusals. */
  async function expectAsPsql(urls: string[]): Promise<string[]> {
    const outcomes = [];
    for (const url of urls) {
      outcomes.push(byPsql(url));
      expect(await byNodewise(url), url).toBe(outcomes.at(-1));
    }
    return outcomes;
  }

  beforeAll(async () => {
    cluster = new Cluster();
    await cluster.create([
      "host all either 127.0.0.1/32 trust",
      "hostssl all encrypted 127.0.0.1/32 trust",
      "hostnossl all plain 127.0.0.1/32 trust",
      "hostssl all certified 127.0.0.1/32 cert",
    ]);
    cluster.certify("stranger", "localhost");
  });
  beforeEach(() => void vi.stubEnv("HOME", fs.mkdtempSync(file("home-"))));
  afterEach(() => void vi.unstubAllEnvs());
  afterAll(() => cluster.remove());

  it("connects to a server with a self-signed certificate as psql does, whatever its rules", async () => {
    const outcomes = await expectAsPsql(MODES.map((sslmode) => urlOf({ sslmode })));
    expect(outcomes).toEqual(["encrypted", "plain", "plain", "encrypted", "encrypted", "refused", "refused"]);
    for (const user of ["encrypted", "plain"]) await expectAsPsql(MODES.map((sslmode) => urlOf({ sslmode }, user)));
    const { source, close } = await connect({ url: urlOf({ sslmode: "require" }) }, silent);
    expect(await source.query(HOW).finally(close)).toEqual([{ how: "encrypted" }]);
  });

  it("checks the chain and the host's name as psql does", async () => {
    const withRoot = (root: string, host: string): Promise<string[]> =>
      expectAsPsql(MODES.map((sslmode) => urlOf({ sslmode, sslrootcert: file(root) }, "either", host)));
    expect((await withRoot("server.crt", "localhost")).slice(4)).toEqual(["encrypted", "encrypted", "encrypted"]);
    expect((await withRoot("server.crt", "127.0.0.1")).slice(4)).toEqual(["encrypted", "encrypted", "refused"]);
    expect((await withRoot("stranger.crt", "localhost")).slice(4)).toEqual(["refused", "refused", "refused"]);
  });

  it("reads the variables and ~/.postgresql, shows a client's certificate, and leaves a Unix socket plain", async () => {
    vi.stubEnv("PGSSLMODE", "verify-full");
    const urls = [urlOf({}), urlOf({ sslmode: "disable" }), urlOf({ host: cluster.folder }), urlOf({}, "certified")];
    expect(await expectAsPsql(urls)).toEqual(["refused", "plain", "plain", "refused"]);
    const own = path.join(process.env.HOME ?? "", ".postgresql");
    fs.mkdirSync(own);
    fs.copyFileSync(file("server.crt"), path.join(own, "root.crt"));
    fs.writeFileSync(path.join(own, "postgresql.key"), fs.readFileSync(file("client.key")), { mode: 0o600 });
    vi.stubEnv("PGSSLCERT", file("client.crt"));
    expect(await expectAsPsql(urls)).toEqual(["encrypted", "plain", "plain", "encrypted"]);
  });

  it.each([
    [{ sslmode: "required" }, /sslmode is "required". Use disable/],
    [{ sslmode: "verify-ca" }, /sslrootcert=FILE/],
    [{ sslmode: "verify-full" }, /self.signed certificate/],
    [{ sslmode: "require", sslrootcert: "system" }, /needs sslmode=verify-full/],
    [{ sslmode: "require", sslrootcert: "mistyped.crt" }, /mistyped.crt/],
  ])("says what is wrong with %o", async (query, words) => {
    await expect(connect({ url: urlOf(query) }, silent)).rejects.toThrow(words);
  });

  it("connects to a server without TLS as psql does", async () => {
    cluster.restart({ ssl: false });
    const outcomes = await expectAsPsql(MODES.map((sslmode) => urlOf({ sslmode, sslrootcert: file("server.crt") })));
    expect(outcomes).toEqual(["plain", "plain", "plain", "plain", "refused", "refused", "refused"]);
    await expect(connect({ url: urlOf({}, "unknown") }, silent)).rejects.toThrow(/opened: no pg_hba.conf entry[^;]*$/);
  });
});
