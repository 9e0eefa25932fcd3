// The built server on a throwaway data directory, driven as a user would drive it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ROOT } from "./peers.mjs";

export function readyUrl(child) {
  return new Promise((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
      const url = /ready at (\S+)/.exec(log)?.[1];
      if (url) resolve(url);
    });
    child.on("exit", () => reject(new Error(`The server did not start: ${log}`)));
  });
}

function client(url, folder) {
  const call = async (route, init) => {
    const reply = await fetch(url + route, init);
    if (!reply.ok) throw new Error(`${route}: ${await reply.text()}`);
    return reply.json();
  };
  const post = (route, json) =>
    call(route, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(json) });
  const ended = async (kind, { id }) => {
    for (;;) {
      const found = await call(`/v1/${kind}/${id}?wait=60`);
      if (found.error) throw new Error(found.error.detail);
      if (found.status === "ready" || found.status === "succeeded") return found;
    }
  };
  /** `files` gives a path for each part. */
  const upload = async (name, files, options = {}) => {
    const body = new FormData();
    body.set("name", name);
    body.set("options", JSON.stringify(options));
    for (const [part, file] of Object.entries(files)) body.set(part, await fs.openAsBlob(file), path.basename(file));
    return ended("datasets", await call("/v1/datasets?wait=0", { method: "POST", body }));
  };
  return {
    url,
    call,
    post,
    ended,
    upload,
    /** A GraphBolt folder. `seconds` covers the upload and the import. */
    async uploadFolder(name, graph) {
      const archive = path.join(folder, `${name}.tar`);
      execFileSync("tar", ["-C", graph, "-cf", archive, "."]);
      const began = performance.now();
      const dataset = await upload(name, { archive });
      const seconds = (performance.now() - began) / 1000;
      fs.rmSync(archive);
      return { ...dataset, seconds };
    },
    /** Without baselines unless they are asked for, since they would count in a job's time and memory. */
    async run(given) {
      const spec = (given.type ?? "train") === "train" ? { baselines: false, ...given } : given;
      return ended("jobs", await post("/v1/jobs", spec));
    },
  };
}

/** A folder's tables by part: nodes.csv and edges.csv, or nodes-<type>.csv and edges-<src>-<relation>-<dst>.csv. */
export function tablesIn(folder) {
  const names = fs.readdirSync(folder).filter((name) => /^(nodes|edges)[-.]/.test(name));
  return Object.fromEntries(names.map((name) => [name.split(".")[0].replaceAll("-", "."), path.join(folder, name)]));
}

/** With `keptFolder`, the data lies there, and stays. */
export async function withServer(use, flags = [], keptFolder = undefined) {
  const folder = keptFolder ?? fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-bench-"));
  const args = ["dist/cli/main.js", "serve", "--port=0", "--log-level=warn", `--data-dir=${path.join(folder, "data")}`];
  const env = { ...process.env, HOST: "", DATABASE_URL: "", NODEWISE_ADMIN_KEY: "" };
  const child = spawn(process.execPath, [...args, ...flags], { cwd: ROOT, env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  try {
    return await use({ ...client(await readyUrl(child), folder), pid: child.pid, dataDir: path.join(folder, "data") });
  } finally {
    child.kill();
    await exited;
    if (!keptFolder) fs.rmSync(folder, { recursive: true, force: true });
  }
}
