// The loops of the by-time index and of time-aware sampling, as the addon exports them.

/** Entry i is heard from sources[i]. */
export interface EntryLists {
  sources: Int32Array;
  /** The row of the table that holds its columns. */
  rows: Int32Array;
  /** From when it may be read: −∞ for always, and +∞ for never. */
  times: Float64Array;
  /** Orders entries of one time. It must not depend on how nodes are numbered, which a later row can change. */
  ties: Int32Array;
}

/** Entry i leads from sources[i] to destinations[i]. */
export interface TimedEntries extends EntryLists {
  destinations: Int32Array;
}

/**
 * Writes the entries that are ever read to `sorted`, which has room for all: by destination, and then by time, tie and
 * row. Node v's run there starts at offsets[v]. graph/sort-entries.ts has the reference form.
 */
export type SortEntries = (args: { entries: TimedEntries; sorted: EntryLists; offsets: Int32Array }) => void;

/** Row i has the entries from firsts[i] up to lasts[i]. */
export interface Past {
  firsts: Int32Array;
  lasts: Int32Array;
}

/** Row i is read at groupTimes[groups[i]]. */
export interface Readings {
  groups: Int32Array;
  groupTimes: Float64Array;
}

/** samplers/subgraph-loops.ts has their reference forms. */
export interface SubgraphLoops {
  /** Finds each row's entries by its time. A node of −1 has none. */
  findPast(
    args: Past & Readings & { nodes: Int32Array; starts: Int32Array; ends: Int32Array; times: Float64Array },
  ): void;
  /**
   * Picks each row's last `fanout` entries, or with `nodeKeys` as many that are evenly spread, and then drops those
   * from skipped[i]. Row i's picks start at offsets[i], each with its source, from `stored`, and the row's group.
   */
  pickEntries(
    args: Past & {
      groups: Int32Array;
      stored: Int32Array;
      fanout: number;
      key: number;
      nodeKeys?: Int32Array;
      skipped?: Int32Array;
      offsets: Int32Array;
      entries: Int32Array;
      sources: Int32Array;
      sourceGroups: Int32Array;
    },
  ): void;
  /**
   * Writes the row of each pair of a node and a group to `into`, which may be `nodes`, and returns the new count of rows.
   * `slots` is an open hash table of the `count` known rows' numbers plus one, and its length is a power of two.
   */
  numberRows(args: {
    nodes: Int32Array;
    groups: Int32Array;
    into: Int32Array;
    slots: Int32Array;
    rowNodes: Int32Array;
    rowGroups: Int32Array;
    count: number;
  }): number;
}
