// Graphs whose targets hold a signal that neighbours share, and that no feature tells: a wave along a ring.

import { importSource, sourceOf } from "../../datasets/uploads.js";
import { Draws } from "../../engine/draws.js";

export const SIZE = 400;
const PARTS = ["train", "val", "train", "test", "train", "val"];
export const wave = (v: number): number => Math.sin(v / 7);
export const TARGETS = {
  values: (v, x) => x + 2 * wave(v),
  amounts: (v, x) => Math.exp(x + 2 * wave(v)),
  classes: (v) => `c${Math.floor(v / 23) % 3}`,
  labels: (v) => `${wave(v) > 0 ? "a" : "b"}|${wave(v / 2) > 0 ? "c" : "d"}`,
};

export function ring(target = TARGETS.values, size = SIZE) {
  const draws = new Draws(4);
  const nodes = Array.from(draws.floats(size), (x, v) => {
    const [part] = draws.integers(1, PARTS.length);
    return { id: `n${v}`, label: target(v, x, draws), split: PARTS[part], x };
  });
  const edges = nodes.flatMap(({ id }, v) =>
    [-2, -1, 1, 2].map((step) => ({ src: `n${(v + step + size) % size}`, dst: id })),
  );
  return { nodes, edges };
}

/** The same nodes, which meet only through groups of eight. */
export function grouped() {
  const { nodes } = ring((v, x) => x + 2 * Math.sin(5 * (v >> 3)));
  return {
    "nodes.item": nodes,
    "nodes.group": Array.from({ length: SIZE / 8 }, (_, g) => ({ id: `g${g}`, size: g % 2 })),
    "edges.item.in.group": nodes.map(({ id }, v) => ({ src: id, dst: `g${v >> 3}` })),
  };
}

function csv(rows): string {
  const columns = Object.keys(rows[0]);
  return [columns, ...rows.map((row) => columns.map((name) => row[name] ?? ""))].join("\n");
}

export async function upload(tables) {
  const source = sourceOf(Object.fromEntries(Object.keys(tables).map((part) => [part, csv(tables[part])])));
  return { source, ...(await importSource(source)) };
}
