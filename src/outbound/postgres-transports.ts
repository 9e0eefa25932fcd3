// What libpq, and so psql, makes of `sslmode` and the certificates. The driver's own reading of them differs.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { ConnectionOptions } from "node:tls";
import pg from "pg";

/** One way of connecting. */
export type Transport = Pick<pg.ClientConfig, "connectionString" | "ssl">;

/** For each mode, whether to use TLS at the first try, and at the second. */
const TRIES = new Map([
  ["disable", [false]],
  ["allow", [false, true]],
  ["prefer", [true, false]],
  ["require", [true]],
  ["verify-ca", [true]],
  ["verify-full", [true]],
  // The driver's word for `require`, which many URLs for Node.js programs carry.
  ["no-verify", [true]],
]);

/** Their names in ~/.postgresql. */
const DEFAULT_FILES = {
  sslrootcert: "root.crt",
  sslcrl: "root.crl",
  sslcert: "postgresql.crt",
  sslkey: "postgresql.key",
};

const TLS_PARAMETER = /^ssl(mode|rootcert|crl|cert|key|password)=/;

type Setting = (name: string) => string | undefined;

function readFile(setting: Setting, name: keyof typeof DEFAULT_FILES): Buffer | undefined {
  const named = setting(name);
  const file = named ?? path.join(os.homedir(), ".postgresql", DEFAULT_FILES[name]);
  return named || fs.existsSync(file) ? fs.readFileSync(file) : undefined;
}

function tlsOptions(mode: string, setting: Setting): ConnectionOptions {
  const isSystem = setting("sslrootcert") === "system";
  if (isSystem && mode !== "verify-full") throw new Error(`sslrootcert=system needs sslmode=verify-full, not ${mode}.`);
  const ca = isSystem ? undefined : readFile(setting, "sslrootcert");
  if (mode === "verify-ca" && !ca) {
    throw new Error("sslmode=verify-ca needs the authority's certificate. Add sslrootcert=FILE to the URL.");
  }
  const cert = readFile(setting, "sslcert");
  return {
    ca,
    crl: ca && readFile(setting, "sslcrl"),
    cert,
    key: cert && readFile(setting, "sslkey"),
    passphrase: setting("sslpassword"),
    // Given a root certificate, every mode checks the chain. Only verify-full checks the host's name.
    rejectUnauthorized: mode === "verify-full" || ca !== undefined,
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
}

/** The ways of connecting that `url` allows, in the order in which to try them. */
export function transportsFor(url: string): Transport[] {
  // Not `new URL`, which refuses postgres://user@/db.
  const [address, query = ""] = url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  // The driver's own switch.
  if (parameters.has("ssl") && !parameters.has("sslmode")) return [{ connectionString: url }];
  const setting: Setting = (name) => parameters.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
  const mode = setting("sslmode") ?? (setting("sslrootcert") === "system" ? "verify-full" : "prefer");
  const tries = TRIES.get(mode);
  if (!tries) {
    throw new Error(`sslmode is "${mode}". Use disable, allow, prefer, require, verify-ca or verify-full.`);
  }
  const others = query.split("&").filter((pair) => !TLS_PARAMETER.test(pair) && !pair.startsWith("ssl="));
  const connectionString = `${address}?${others.join("&")}`;
  const isUnixSocket = new pg.Client({ connectionString }).host.startsWith("/");
  if (isUnixSocket) return [{ connectionString, ssl: false }];
  return tries.map((isEncrypted) => ({ connectionString, ssl: isEncrypted && tlsOptions(mode, setting) }));
}
