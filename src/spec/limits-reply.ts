import Type, { type TInteger } from "#typebox";
import type { Limits } from "./limits.js";

const limit = (description: string): TInteger => Type.Integer({ description });

export const StatedLimits = Type.Object(
  {
    uploadBytes: limit("One upload, as sent"),
    uploadParts: limit("Files and fields in one upload"),
    textPartBytes: limit("A part that is not data, such as `options`"),
    unpackedBytes: limit("One archive or compressed file, once unpacked"),
    unpackRatio: limit("Unpacked bytes for each packed byte"),
    unpackRatioFromBytes: limit("What unpacks to no more than this may have any ratio"),
    archiveEntries: limit("Files, folders and links in one archive"),
    columns: limit("Columns of a table, values in a row of an array, or keys of one JSON object in a request"),
    cellLength: limit("Bytes in one cell of a table"),
    nodes: limit("Nodes in a dataset"),
    edges: limit("Directed edges in a dataset, with added reverses and before duplicates are merged"),
    modelBytes: limit("An imported model's file, or the weights of one to be trained"),
    jsonBodyBytes: limit("A body that is not multipart, once inflated, or a file of molecules to predict from"),
    jsonDepth: limit("Objects and lists within each other, in a request"),
    jsonValues: limit("JSON values of any kind in a request"),
    jsonContainers: limit("JSON objects and lists in a request"),
    bufferedBytes: limit("All the large bodies that this server holds in memory at once; past it, 503"),
    predictItems: limit("Nodes, pairs or molecules in one predict call, and nodes and edges in its `add`"),
    predictValues: limit("Probabilities and embedding values in one reply"),
    explainItems: limit("Nodes, pairs, edges or molecules in one explain call"),
    explainSeconds: limit("One explain call; an item that it has not begun by then gets an error"),
    moleculeAtoms: limit("Atoms in one molecule; past it, that molecule is invalid"),
    moleculePairs: limit("Pairs of its atoms that are near enough to bond, or within a model's cutoff; likewise"),
    jobMemoryBytes: limit("One job's memory: that of the largest live worker, or 0 if there is none; past it, 422"),
    connections: limit("Open connections to this server; past it, 503"),
    streams: limit("Open WebSockets and event streams on this server; past it, 503"),
    idleSeconds: limit("A connection whose request or download moves no byte for this long is closed"),
  } satisfies Record<keyof Limits | "jobMemoryBytes", TInteger>,
  { title: "Limits", description: "Passing one is answered with 413, unless it says otherwise" },
);
