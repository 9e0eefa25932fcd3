// What mpi.test.ts has each rank do.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";

/** As the kernel counts them, on this process's TCP connections over loopback. */
function loopbackBytesReceived() {
  const sockets = execFileSync("ss", ["-tinpHO", "dst", "127.0.0.1"], { encoding: "utf8" }).split("\n");
  const own = sockets.filter((line) => line.includes(`pid=${process.pid},`));
  return own.reduce((sum, line) => sum + Number(/bytes_received:(\d+)/.exec(line)?.[1] ?? 0), 0);
}

export default function collectives(ranks, { length, countTcp }) {
  const { rank, size } = ranks;
  const doubles = Float64Array.of(-1, 2 ** 40 + rank, -1);
  ranks.sum(doubles.subarray(1, 2));
  ranks.sum(new Float32Array(0));
  const floats = Float32Array.from({ length }, (_, i) => Math.sin(i + rank));
  const copies = ranks.exchange(Array(size).fill(floats.slice()));
  ranks.sum(floats);
  const errorAt = (i) => Math.abs(floats[i] - copies.reduce((sum, copy) => sum + copy[i], 0));

  // Rank r is sent r items, from the middle of an array.
  const uneven = [Uint8Array, Int32Array, Float64Array].map((Type) => {
    const outgoing = Array.from({ length: size }, (_, to) => new Type(to + 1).fill(10 * rank + to, 1).subarray(1));
    return ranks.exchange(outgoing).map((array) => array instanceof Type && [...array]);
  });
  return {
    doubles: [...doubles],
    digest: createHash("sha256").update(floats).digest("hex"),
    error: floats.reduce((worst, _, i) => Math.max(worst, errorAt(i)), 0),
    uneven,
    bytesSent: ranks.bytesSent,
    tcpBytes: countTcp && loopbackBytesReceived(),
  };
}
