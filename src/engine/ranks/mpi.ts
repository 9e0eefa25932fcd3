import { loadMpiAddon, type RankPlace } from "../native/mpi-addon.js";
import type { NumberArray } from "../storage/arrays.js";
import type { Ranks } from "./ranks.js";

export interface MpiRanks extends Ranks, RankPlace {
  /** Waits for all ranks to leave. A launcher takes a process that ends without it for a failure. */
  leave(): void;
}

/**
 * Joins the processes that a launcher started together; once in a process. `crossings[0]` goes up as each collective
 * call begins and as it ends, so another thread can tell how far this rank has come, and that it waits when that is odd.
 */
export function joinRanks(crossings: Int32Array = new Int32Array(1), timeout = Number.POSITIVE_INFINITY): MpiRanks {
  const addon = loadMpiAddon();
  function collective<Value>(call: () => Value): Value {
    Atomics.add(crossings, 0, 1);
    try {
      return call();
    } finally {
      Atomics.add(crossings, 0, 1);
    }
  }
  const place = collective(() => addon.join({}));
  const { rank, size } = place;
  let bytesSent = 0;

  /** What a rank sends to itself is not copied. */
  function exchange<T extends NumberArray>(outgoing: T[]): T[] {
    const Type = outgoing[0].constructor as new (length: number) => T;
    if (outgoing.length !== size || outgoing.some((array) => array.constructor !== Type)) {
      throw new Error(`An exchange takes ${size} arrays of one type.`);
    }
    const lengths = new Float64Array(size);
    addon.exchangeLengths({ outgoing: Float64Array.from(outgoing, ({ length }) => length), incoming: lengths });
    const incoming = outgoing.map((array, from) => (from === rank ? array : new Type(lengths[from])));
    addon.exchange({ outgoing, incoming });
    for (const [to, { byteLength }] of outgoing.entries()) if (to !== rank) bytesSent += byteLength;
    return incoming;
  }

  return {
    ...place,
    timeout,
    collective,
    sum(values) {
      collective(() => addon.sum({ values }));
      if (size > 1) bytesSent += values.byteLength;
    },
    exchange: (outgoing) => collective(() => exchange(outgoing)),
    get bytesSent() {
      return bytesSent;
    },
    leave: () => collective(() => addon.leave({})),
  };
}
