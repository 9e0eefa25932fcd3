// The Python peers and the graphs that they share with us, set up under .peers/ on first use.
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const PEERS = path.join(ROOT, ".peers");

const PACKAGES = {
  dgl: [
    "python=3.11",
    "dgl=2.3.0=py311*",
    "pytorch=2.3.1=cpu_mkl*",
    "torchdata=0.7.1",
    "numpy=1.26.4",
    "e3nn=0.6.0",
    "torchmetrics=1.9.0",
  ],
  pyg: [
    "python=3.11",
    ...["pytorch=2.7.1=cpu_mkl*", "pytorch_geometric=2.7.0", "pyg-lib=0.4.0=cpu*", "pytorch_sparse=0.6.18"],
    ...["pytorch_scatter=2.1.2=cpu*", "numpy=2.4.6", "e3nn=0.6.0", "pyyaml"],
  ],
  chemprop: ["python=3.12", "chemprop=2.2.2", "pytorch=2.13.0=cpu_mkl*", "rdkit=2026.09.1", "numpy=2.5.4"],
  clients: [
    ...["python=3.12", "mlflow=3.10.1", "tensorboard=2.20.0", "tritonclient=2.46.0", "geventhttpclient=2.3.9"],
    ...["safetensors=0.8.0", "pytorch-cpu=2.10.0", "numpy=2.5.4"],
  ],
};

/** The interpreter of an environment above, which is installed if it is missing. */
export function python(environment) {
  const prefix = path.join(PEERS, environment);
  const program = path.join(prefix, "bin", "python");
  if (fs.existsSync(program)) return program;
  console.error(`Installing ${environment} into ${prefix}…`);
  const args = ["create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", ...PACKAGES[environment]];
  try {
    execFileSync("micromamba", args, { stdio: ["ignore", 2, 2] });
  } catch (error) {
    throw error.code === "ENOENT" ? new Error("The peers are installed with micromamba. Put it on the PATH.") : error;
  }
  return program;
}

/** Runs a script of bench/peers/, and returns the JSON on its last line. */
export async function runPeer(environment, script, args) {
  const command = [path.join(ROOT, "bench", "peers", script), ...args.map(String)];
  const { stdout } = await promisify(execFile)(python(environment), command);
  return JSON.parse(stdout.trim().split("\n").at(-1));
}

/** Rates for each second, as shares of the best that PyTorch gets from this machine in a product and in a copy. */
export async function describeShares({ flops, bytes }, threads) {
  const best = await runPeer("pyg", "machine.py", ["--threads", threads]);
  const share = (rate, most, unit) =>
    `${(rate / 1e9).toFixed(0)} of ${(most / 1e9).toFixed(0)} ${unit} (${((100 * rate) / most).toFixed(0)}%)`;
  return [share(flops, best.flops, "GFLOP/s"), ...(bytes ? [share(bytes, best.bytes, "GB/s")] : [])].join(", ");
}

/** A generated graph, as a GraphBolt folder. */
export async function graphFolder(preset, scale = 1) {
  const folder = path.join(PEERS, "graphs", scale === 1 ? preset : `${preset}-x${scale}`);
  if (!fs.existsSync(path.join(folder, "metadata.yaml")))
    await runPeer("dgl", "make_graph.py", [preset, folder, "--scale", scale]);
  return folder;
}

/** A generated graph with ogbn-mag's types, at `scale` of its size. */
export async function typedGraphFolder(scale) {
  const folder = path.join(PEERS, "graphs", `mag-x${scale}`);
  if (!fs.existsSync(path.join(folder, "graph.json")))
    await runPeer("dgl", "make_typed_graph.py", [folder, "--scale", scale]);
  return folder;
}
