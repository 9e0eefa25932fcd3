// TypeBox is 680 modules, and loading them was a third of the start of every server, job and command. So src/ imports it
// as "#typebox", which package.json points at this bundle.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const fileOf = (name) => fileURLToPath(import.meta.resolve(name));

export async function bundleTypebox(folder) {
  const index = fileOf("typebox");
  await build({
    entryPoints: { index, value: fileOf("typebox/value") },
    outdir: folder,
    bundle: true,
    splitting: true,
    format: "esm",
    logLevel: "warning",
  });
  fs.copyFileSync(path.join(index, "../../license"), path.join(folder, "LICENSE"));
}
