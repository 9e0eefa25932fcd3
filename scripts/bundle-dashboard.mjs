import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const WEB = fileURLToPath(new URL("../src/web", import.meta.url));

/** Writes index.html, main.js and main.css into `folder`. esbuild prints its own errors. */
export async function bundleDashboard(folder) {
  const [entry, page] = ["main.tsx", "index.html"].map((name) => path.join(WEB, name));
  await build({
    entryPoints: [entry],
    outdir: folder,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    loader: { ".svg": "dataurl" },
    logLevel: "warning",
  });
  fs.copyFileSync(page, path.join(folder, "index.html"));
}
