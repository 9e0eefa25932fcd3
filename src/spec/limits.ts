const MIB = 2 ** 20;
const GIB = 2 ** 30;

/** Stated limits: passing one is answered with 413. */
export const LIMITS = {
  /** All the files of one upload, as sent. */
  uploadBytes: 256 * GIB,
  /** One archive or gzipped table, once unpacked. */
  unpackedBytes: 1024 * GIB,
  archiveEntries: 1_000_000,
  /** Columns of a table, or values in a row of an array. */
  columns: 250_000,
  /** Bytes in one cell of a table. */
  cellLength: MIB,
  /** The id table's hash slots for this many nodes just fit the 4 GiB that Node 20 allows a buffer. */
  nodes: 250_000_000,
  /** Directed edges, counted before duplicates are merged; their sources fit one buffer. */
  edges: 1_000_000_000,
  /** An imported model's file. */
  modelBytes: 16 * GIB,
  jsonBodyBytes: 64 * MIB,
  predictItems: 100_000,
  /** Probabilities and embedding values in one reply, which passes between processes whole. */
  predictValues: 10_000_000,
} as const;
