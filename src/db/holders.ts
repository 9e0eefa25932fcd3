// What was made from a dataset's past, and so may hold rows that have since been removed from it.
import type { EntityManager } from "typeorm";
import type { Holders } from "../spec/dataset-reply.js";
import type { DatasetRow, VersionName } from "./entities.js";

/** What the database knows of them. */
export type HoldingRows = Omit<Holders, "sharesFiles">;

interface Version extends VersionName {
  source: { base?: VersionName };
}

/** A job or a model. */
interface Product {
  id: string;
  dataset: string | null;
  /** The ids of the models and jobs that it read or started from. */
  origins: string[];
  /** What keeps it from being deleted: a model's aliases, or the id of a job that has not ended. */
  uses: string[];
}

/**
 * The ids of its name's `earlier` versions, and of the `related` datasets that share its past. Those may have rows that
 * exist nowhere else. `versions` are oldest first, so that a base comes before all that was built on it.
 */
function pastOf(versions: Version[], current: Version): { earlier: Set<string>; related: Set<string> } {
  const byId = new Map(versions.map((version) => [version.id, version]));
  const newestOld = new Map([[current.name, current.version - 1]]);
  for (let base = current.source.base; base; base = byId.get(base.id)?.source.base)
    newestOld.set(base.name, Math.max(base.version, newestOld.get(base.name) ?? 0));
  const earlier = new Set<string>();
  const related = new Set<string>();
  const isOld = ({ id, name, version }: VersionName): boolean =>
    related.has(id) || version <= (newestOld.get(name) ?? 0);
  const add = ({ id, name, version }: VersionName): unknown =>
    (name === current.name && version < current.version ? earlier : related).add(id);
  for (const version of versions) {
    const { base } = version.source;
    // A base that has been deleted may still have jobs.
    if (base && isOld(base)) add(base);
    if (version.id !== current.id && (isOld(version) || (base && isOld(base)))) add(version);
  }
  return { earlier, related };
}

/** The products that pass, and all that descends from them. */
function withDescendants(products: Product[], passes: (product: Product) => boolean): Set<string> {
  const found = new Set(products.filter(passes).map(({ id }) => id));
  for (let size = 0; size < found.size; ) {
    size = found.size;
    for (const { id, origins } of products) if (origins.some((origin) => found.has(origin))) found.add(id);
  }
  return found;
}

export async function readHolders(manager: EntityManager, current: DatasetRow): Promise<HoldingRows> {
  const read = <Row>(columns: string, table: string): Promise<Row[]> =>
    manager.query(`SELECT id, ${columns} FROM ${table} WHERE project = $1 ORDER BY ordinal`, [current.project]);
  const origins = (column: string): string =>
    `dataset_id AS dataset, array_remove(ARRAY[${column}, parent ->> 'id', resumed_from], NULL) AS origins`;
  const versions = await read<Version>("name, version, source", "datasets");
  const aliases = "ARRAY(SELECT name || '@' || alias FROM model_aliases WHERE model_id = models.id) AS uses";
  const unfinished = "ARRAY(SELECT id WHERE status IN ('queued', 'running')) AS uses";
  const models = await read<Product & VersionName>(`name, version, ${origins("NULL")}, ${aliases}`, "models");
  const jobs = await read<Product>(`${origins("model_id")}, ${unfinished}`, "jobs");
  const products = [...jobs, ...models];

  const { earlier, related } = pastOf(versions, current);
  const holding = withDescendants(products, ({ dataset }) => dataset !== null && earlier.has(dataset));
  const existing = new Set([...versions, ...products].map(({ id }) => id));
  const namesakes = new Set(versions.filter(({ name }) => name === current.name).map(({ id }) => id));
  const untraced = withDescendants(products, ({ dataset, origins }) => {
    if (dataset === null) return false;
    return !existing.has(dataset) || (namesakes.has(dataset) && origins.some((origin) => !existing.has(origin)));
  });
  const named = (rows: VersionName[], among: Set<string>): VersionName[] =>
    rows.flatMap(({ id, name, version }) => (among.has(id) ? { id, name, version } : [])).reverse();
  return {
    datasets: named(versions, earlier),
    models: named(models, holding),
    jobs: jobs.flatMap(({ id }) => (holding.has(id) ? id : [])).reverse(),
    inUse: products.flatMap(({ id, uses }) => (holding.has(id) ? uses : [])),
    related: named(versions, related),
    untraced: products.flatMap(({ id }) => (untraced.has(id) && !holding.has(id) ? id : [])).reverse(),
  };
}
