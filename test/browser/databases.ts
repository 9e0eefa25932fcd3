// What this machine lets the browser tests run on. BROWSER_DATABASE=embedded or postgres picks one database.
import { existsSync } from "node:fs";
import path from "node:path";

const { BROWSER_DATABASE, PATH = "", TEST_DATABASE_URL } = process.env;

export const CHROMIUM = PATH.split(path.delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => path.join(folder, name)))
  .find(existsSync);

const KINDS = [
  { kind: "embedded", title: "the embedded database", isThere: true },
  { kind: "postgres", title: "Postgres (needs TEST_DATABASE_URL)", isThere: Boolean(TEST_DATABASE_URL) },
] as const;

if (BROWSER_DATABASE && !KINDS.some(({ kind, isThere }) => kind === BROWSER_DATABASE && isThere)) {
  throw new Error(`BROWSER_DATABASE is "${BROWSER_DATABASE}". Use "embedded", or "postgres" with TEST_DATABASE_URL.`);
}

export const DATABASES = KINDS.map(({ kind, title, isThere }) => ({
  kind,
  title,
  isUsed: Boolean(CHROMIUM) && isThere && (BROWSER_DATABASE || kind) === kind,
}));
