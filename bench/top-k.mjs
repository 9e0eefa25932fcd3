// The best items of a catalogue, known ones left out, against PyTorch's matmul and topk, in alternating rounds.
// node bench/top-k.mjs [--items 100000] [--width 128] [--k 20] [--threads 2] [--rounds 3] [--calls 20] [--alone]
import { parseArgs } from "node:util";
import { tensor } from "@tensorflow/tfjs-core";
import { bySource } from "../dist/engine/graph/pairs.js";
import { below, normal } from "../dist/engine/random.js";
import { topItems } from "../dist/engine/tasks/ranking/top-k.js";
import { useBackend } from "../dist/engine/tensor/use-backend.js";
import { describeMachine, median, ratio } from "./figures.mjs";
import { runPeer } from "./peers.mjs";

const DEFAULTS = { items: 100_000, width: 128, k: 20, threads: 2, rounds: 3, calls: 20 };
const numbers = Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: String(value) }]);
const { values } = parseArgs({ options: { ...Object.fromEntries(numbers), alone: { type: "boolean" } } });
const [items, width, k, threads, rounds, calls] = Object.keys(DEFAULTS).map((name) => Number(values[name]));
/** Of a predict call, and of an inference job. */
const USERS_AT_ONCE = [1, 64];
const KNOWN = 50;

await useBackend("cpu", { threads });
const everyone = calls * Math.max(...USERS_AT_ONCE);
const filled = (Kind, length, value) => new Kind(length).map((_, i) => value(i));
const matrix = (rows, key) =>
  tensor(
    filled(Float32Array, rows * width, (i) => normal(key, i)),
    [rows, width],
  );
const vectors = { queries: matrix(everyone, 1), catalogue: matrix(items, 2) };
const links = {
  sources: filled(Int32Array, KNOWN * everyone, (i) => i % everyone),
  destinations: filled(Int32Array, KNOWN * everyone, (i) => below(3, i, items)),
};
const rules = { k, known: bySource([links], everyone), sameType: false };

/** Milliseconds a user. */
function call(users, index) {
  const sources = filled(Int32Array, users, (i) => users * index + i);
  const began = performance.now();
  topItems(vectors, sources, rules);
  return (performance.now() - began) / users;
}

describeMachine();
for (const users of USERS_AT_ONCE) {
  const sizes = { items, width, k, known: KNOWN, users, calls, threads };
  const flags = Object.entries(sizes).flatMap(([name, value]) => [`--${name}`, value]);
  const [ours, peers] = [[], []];
  for (let round = 0; round < rounds; round++) {
    // The first call warms up, as the peer's does.
    call(users, 0);
    ours.push(median(Array.from({ length: calls }, (_, index) => call(users, index))));
    if (!values.alone) peers.push((await runPeer("pyg", "top_k.py", flags)).ms_per_user);
  }
  const peer = values.alone ? "not run" : `${median(peers).toFixed(3)} ms, ${ratio(median(peers), median(ours))}`;
  console.log(`top-${k} of ${items}, ${users} at once: ${median(ours).toFixed(3)} ms a user; PyTorch ${peer}`);
}
