// Each folder here was written by scripts/freeze-release.mjs, and never changes.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import zlib from "node:zlib";
import { expect } from "vitest";

const HERE = fileURLToPath(new URL(".", import.meta.url));
export const RELEASES = fs.readdirSync(HERE).filter((name) => /^\d+\.\d+\.\d+/.test(name));

export const read = (...names: string[]): Buffer => fs.readFileSync(path.join(HERE, ...names));

export function unpack(release: string, name: string): { folder: string; dispose(): void } {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-release-"));
  const params = { [zlib.constants.BROTLI_DECODER_PARAM_LARGE_WINDOW]: 1 };
  const input = zlib.brotliDecompressSync(read(release, `${name}.tar.br`), { params });
  execFileSync("tar", ["-xf", "-", "-C", folder], { input });
  return { folder: path.join(folder, name), dispose: () => fs.rmSync(folder, { recursive: true, force: true }) };
}

/** Matches `value`, with its numbers to four decimals or five digits, since instruction sets round differently. */
export function nearly(value: unknown): unknown {
  if (typeof value === "number") return expect.closeTo(value, 4 - Math.floor(Math.log10(Math.max(1, Math.abs(value)))));
  if (Array.isArray(value)) return value.map(nearly);
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, nearly(member)]));
}
