const MIB = 2 ** 20;
const GIB = 2 ** 30;

/** Stated limits, as they are unless a setting changes them. limits-reply.ts says what each counts. */
export const LIMITS = {
  uploadBytes: 256 * GIB,
  uploadParts: 1000,
  textPartBytes: MIB,
  unpackedBytes: 1024 * GIB,
  /** Deflate packs a run of one byte 1,030 to 1, which is what a bomb is made of. */
  unpackRatio: 500,
  unpackRatioFromBytes: GIB,
  archiveEntries: 1_000_000,
  columns: 250_000,
  cellLength: MIB,
  /** The id table's hash slots for this many nodes just fit the 4 GiB that Node 20 allows a buffer. */
  nodes: 250_000_000,
  /** Their sources fit one buffer. */
  edges: 1_000_000_000,
  modelBytes: 16 * GIB,
  jsonBodyBytes: 64 * MIB,
  jsonDepth: 64,
  jsonValues: 5_000_000,
  /** Each costs the parser many times what a number does. */
  jsonContainers: 1_000_000,
  bufferedBytes: 256 * MIB,
  predictItems: 100_000,
  predictValues: 10_000_000,
  /** Each costs hundreds of predictions. */
  explainItems: 100,
  explainSeconds: 60,
  /** Finding bonds and near pairs takes time by the square of this. */
  moleculeAtoms: 10_000,
  /** A protein of `moleculeAtoms` has about half as many within 5 Å. */
  moleculePairs: 500_000,
  connections: 10_000,
  streams: 5000,
  idleSeconds: 60,
} as const;

export type Limits = Record<keyof typeof LIMITS, number>;
