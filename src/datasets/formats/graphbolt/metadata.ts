// metadata.yaml of a GraphBolt OnDiskDataset. Keys that we do not use are let through.
import path from "node:path";
import Type, { type Static } from "#typebox";
import type { Problem } from "../../../spec/problem.js";
import type { Archive } from "../../archives/archive.js";
import { type NpyArray, openNpy } from "../../arrays/npy.js";
import { Maybe, readYaml } from "../../arrays/yaml.js";
import type { InputFile } from "../../context.js";
import { listed, quoted, refusal } from "../../refusals.js";

/** Absent or null in a graph of one type. */
const type = Maybe(Type.String());
const location = { format: Type.String(), path: Type.String() };
const ItemSets = Maybe(
  Type.Array(Type.Object({ type, data: Type.Array(Type.Object({ name: Maybe(Type.String()), ...location })) })),
);

const Task = Type.Object({
  name: Maybe(Type.String()),
  num_classes: Maybe(Type.Integer()),
  train_set: ItemSets,
  validation_set: ItemSets,
  test_set: ItemSets,
});
export type Task = Static<typeof Task>;

const Metadata = Type.Object({
  graph: Type.Object({
    nodes: Type.Array(Type.Object({ type, num: Type.Integer({ minimum: 1 }) }), { minItems: 1 }),
    edges: Type.Array(Type.Object({ type, ...location }), { minItems: 1 }),
  }),
  feature_data: Maybe(Type.Array(Type.Object({ domain: Type.String(), type, name: Type.String(), ...location }))),
  tasks: Maybe(Type.Array(Task)),
});

export interface Location {
  format: string;
  path: string;
}

/** The shallowest one: the dataset may lie in a top folder, and DGL leaves a second in `preprocessed/`. */
export function findMetadata(archive: Archive): InputFile | undefined {
  const depth = (name: string): number => name.split("/").length;
  const names = archive.names().filter((name) => path.posix.basename(name) === "metadata.yaml");
  const [first, second] = names.sort((a, b) => depth(a) - depth(b));
  if (second !== undefined && depth(second) === depth(first)) {
    const detail = `It holds more than one dataset: ${quoted(first)} and ${quoted(second)}. Upload each on its own.`;
    throw refusal("unknown-format", { file: archive.file.name, detail });
  }
  return first === undefined ? undefined : archive.find(first);
}

/** A dataset's description, and the files that it names. */
export class OnDiskDataset {
  readonly metadata: Static<typeof Metadata>;

  constructor(
    private readonly archive: Archive,
    readonly file: InputFile,
  ) {
    this.metadata = readYaml(file, Metadata, "GraphBolt's OnDiskDataset");
  }

  locate(location: Location): InputFile {
    const found = this.archive.find(path.posix.join(path.posix.dirname(this.file.name), location.path));
    if (found) return found;
    throw this.refuse(`It names ${quoted(location.path)}, which is not a file in the archive. Add it, not as a link.`);
  }

  array(location: Location): NpyArray {
    if (location.format === "numpy") return openNpy(this.locate(location));
    const fault = `${quoted(location.path)} has the format ${quoted(location.format)}`;
    throw this.refuse(`${fault}. Save it with numpy.save, and give it the format "numpy".`);
  }

  /** The position in `graph.nodes` or `graph.edges` of the type that a feature or a set names. */
  typeIndex(domain: "node" | "edge", name: string | null | undefined, owner: string): number {
    const names = this.metadata.graph[`${domain}s`].map((item) => item.type ?? "");
    const index = names.length === 1 && !(name && names[0]) ? 0 : names.indexOf(name ?? "");
    if (index >= 0) return index;
    throw this.refuse(
      `${owner} has ${name ? `the type ${quoted(name)}` : "no type"}. Give it one of ${listed(names)}.`,
    );
  }

  refuse(detail: string): Problem {
    return refusal("invalid-metadata", { file: this.file.name, detail });
  }
}
