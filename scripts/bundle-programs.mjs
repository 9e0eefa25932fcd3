// Finding and linking hundreds of modules was half the start of every server, job and command. So each program in dist/
// becomes one line that imports its bundle. The single modules stay, for worker threads, the client and the tests.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";

const CHILDREN = "jobs/processes/entries";

/** Lets each module go on finding files from where it lies unbundled. */
const keepingPlaces = (outdir) => ({
  name: "keep-places",
  setup({ onLoad }) {
    onLoad({ filter: /\.js$/ }, ({ path: file }) => {
      const place = `new URL(${JSON.stringify(path.relative(outdir, file))}, import.meta.url).href`;
      return { contents: fs.readFileSync(file, "utf8").replaceAll("import.meta.url", place) };
    });
  },
});

export async function bundlePrograms(folder) {
  const dist = fs.realpathSync(folder);
  const outdir = path.join(dist, "bundle");
  const children = fs.readdirSync(path.join(dist, CHILDREN)).map((name) => path.join(CHILDREN, name));
  const programs = ["cli/main.js", ...children].map((name) => path.join(dist, name));
  await build({
    entryPoints: programs,
    entryNames: "[name]",
    outdir,
    bundle: true,
    splitting: true,
    keepNames: true,
    format: "esm",
    platform: "node",
    packages: "external",
    external: ["#typebox", "#typebox/value"],
    plugins: [keepingPlaces(outdir)],
    logLevel: "warning",
  });
  for (const program of programs) {
    const bundle = path.relative(path.dirname(program), path.join(outdir, path.basename(program)));
    fs.writeFileSync(program, `#!/usr/bin/env node\nimport ${JSON.stringify(bundle)};\n`);
  }
}
