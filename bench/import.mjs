// Importing text tables: seconds and peak memory, beside papaparse with a Map, which only parses and numbers the ids.
// Each measurement is a process of its own, so that the peak is its own.
//
// The edges are random, among a tenth as many string ids of at most 12 bytes. Longer ids are looked up more slowly.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const { values: options } = parseArgs({
  options: {
    edges: { type: "string", default: "10000000" },
    rows: { type: "string", default: "200000" },
    cases: { type: "string", default: "edges,numbers,long-id" },
    // Without the peer.
    alone: { type: "boolean", default: false },
    // Leave the files in this folder, and use those that are there.
    folder: { type: "string" },
    // Measure one reader, "nodewise" or "papaparse", on the files of one case.
    reader: { type: "string" },
  },
});
const [edges, rows] = [Number(options.edges), Number(options.rows)];

let state = 1;
function random(below) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * below);
}

const NO_EDGES = { header: "src,dst", count: 0 };
const columns = Array.from({ length: 100 }, (_, column) => `f${column}`);
const CASES = {
  edges: {
    edges: { header: "src,dst", count: edges, row: () => `user-${random(edges / 10)},user-${random(edges / 10)}` },
  },
  numbers: {
    nodes: {
      header: `id,${columns}`,
      count: rows,
      row: (v) => `n${v},${columns.map(() => (random(60_000) - 30_000) / 10_000)}`,
    },
    edges: NO_EDGES,
  },
  "long-id": {
    nodes: { header: "id", count: 5 * rows, row: (v) => (v === rows ? "x".repeat(3000) : `n${v}`) },
    edges: NO_EDGES,
  },
};

function filesOf(name, folder) {
  return Object.entries(CASES[name]).map(([part, { header, count, row }]) => {
    const file = path.join(folder, `${name}-${part}-${count}.csv`);
    if (!fs.existsSync(file)) {
      fs.writeFileSync(file, `${header}\n`);
      for (let at = 0; at < count; at += 10_000) {
        const lines = Array.from({ length: Math.min(10_000, count - at) }, (_, i) => `${row(at + i)}\n`);
        fs.appendFileSync(file, lines.join(""));
      }
    }
    return { part, name: path.basename(file), path: file };
  });
}

const READERS = {
  async nodewise(files, scratch) {
    const { importDataset } = await import("../dist/datasets/import.js");
    return () => importDataset({ files, options: {} }, path.join(scratch, "dataset"), scratch);
  },
  async papaparse([{ part, path: file }]) {
    const { default: Papa } = await import("papaparse");
    const ids = new Map();
    const number = (id) => ids.get(id) ?? ids.set(id, ids.size).size - 1;
    const stored = part === "edges" ? new Int32Array(2 * edges + 2) : new Float32Array(100 * (rows + 1));
    const idCells = part === "edges" ? 2 : 1;
    let at = 0;
    const chunk = ({ data }) => {
      for (const cells of data) {
        for (let i = 0; i < cells.length; i++) {
          const value = i < idCells ? number(cells[i]) : Number(cells[i]);
          if (part === "edges" || i > 0) stored[at++] = value;
        }
      }
    };
    return () => new Promise((complete) => Papa.parse(fs.createReadStream(file, "utf8"), { chunk, complete }));
  },
};

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-import-"));
const folder = options.folder ?? scratch;
try {
  if (options.reader) {
    const read = await READERS[options.reader](filesOf(options.cases, folder), scratch);
    const [start, before] = [performance.now(), process.cpuUsage()];
    await read();
    const { user, system } = process.cpuUsage(before);
    const seconds = `${((performance.now() - start) / 1000).toFixed(2)} s (${((user + system) / 1e6).toFixed(2)} s of CPU)`;
    console.log(
      `${options.cases}, ${options.reader}: ${seconds}, ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`,
    );
  } else {
    const { describeMachine } = await import("./figures.mjs");
    describeMachine();
    for (const name of options.cases.split(",")) {
      filesOf(name, folder);
      for (const reader of options.alone ? ["nodewise"] : Object.keys(READERS)) {
        const flags = Object.entries({ edges, rows, folder, reader, cases: name }).map(
          ([key, value]) => `--${key}=${value}`,
        );
        execFileSync(process.execPath, [fileURLToPath(import.meta.url), ...flags], { stdio: "inherit" });
      }
    }
  }
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
