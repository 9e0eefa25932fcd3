// Runs other projects' clients against the server, having installed under .peers/ those that are missing.
// Arguments go to vitest, so `npm run test:clients -- triton` runs one file.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { PEERS, python, ROOT } from "../bench/peers.mjs";

/** It needs TypeScript 5, so it cannot share the project's node_modules. */
function openapiTypescript() {
  const prefix = path.join(PEERS, "openapi-typescript");
  const program = path.join(prefix, "node_modules", ".bin", "openapi-typescript");
  if (fs.existsSync(program)) return program;
  console.error(`Installing openapi-typescript into ${prefix}…`);
  fs.mkdirSync(prefix, { recursive: true });
  const args = ["install", "--prefix", fs.realpathSync(prefix), "--no-audit", "--no-fund", "--ignore-scripts"];
  execFileSync("npm", [...args, "openapi-typescript@7.13.0", "typescript@5.9.3"], { stdio: ["ignore", 2, 2] });
  return program;
}

const vitest = path.join(ROOT, "node_modules", "vitest", "vitest.mjs");
const args = [vitest, "run", "--config", "test/clients/vitest.config.ts", ...process.argv.slice(2)];
const env = { ...process.env, CLIENTS_PYTHON: python("clients"), CLIENTS_OPENAPI_TYPESCRIPT: openapiTypescript() };
process.exitCode = spawnSync(process.execPath, args, { cwd: ROOT, env, stdio: "inherit" }).status ?? 1;
