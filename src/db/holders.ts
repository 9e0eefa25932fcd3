// What was made from a dataset's past, and so may hold rows that have since been removed from it.
import type { EntityManager } from "typeorm";
import type { Holders } from "../spec/dataset-reply.js";
import type { DatasetRow, VersionName } from "./entities.js";

interface Version extends VersionName {
  source: { base?: VersionName };
}

/** A job or a model. */
interface Product {
  id: string;
  dataset: string | null;
  /** The ids of the models and jobs that it read or started from. */
  origins: string[];
}

/** `versions` are oldest first, so that a base comes before all that was built on it. */
function olderDatasets(versions: Version[], current: Version): Set<string> {
  const byId = new Map(versions.map((version) => [version.id, version]));
  const newestOld = new Map([[current.name, current.version - 1]]);
  for (let base = current.source.base; base; base = byId.get(base.id)?.source.base)
    newestOld.set(base.name, Math.max(base.version, newestOld.get(base.name) ?? 0));
  const older = new Set<string>();
  const isOld = ({ id, name, version }: VersionName): boolean => older.has(id) || version <= (newestOld.get(name) ?? 0);
  for (const version of versions) {
    const { base } = version.source;
    // A base that has been deleted may still have jobs.
    if (base && isOld(base)) older.add(base.id);
    if (version.id !== current.id && (isOld(version) || (base && isOld(base)))) older.add(version.id);
  }
  return older;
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

export async function readHolders(manager: EntityManager, current: DatasetRow): Promise<Holders> {
  const read = <Row>(columns: string, table: string): Promise<Row[]> =>
    manager.query(`SELECT id, ${columns} FROM ${table} WHERE project = $1 ORDER BY ordinal`, [current.project]);
  const origins = (column: string): string =>
    `dataset_id AS dataset, array_remove(ARRAY[${column}, parent ->> 'id', resumed_from], NULL) AS origins`;
  const versions = await read<Version>("name, version, source", "datasets");
  const models = await read<Product & VersionName>(`name, version, ${origins("NULL")}`, "models");
  const jobs = await read<Product>(origins("model_id"), "jobs");
  const products = [...jobs, ...models];

  const older = olderDatasets(versions, current);
  const holding = withDescendants(products, ({ dataset }) => dataset !== null && older.has(dataset));
  const existing = new Set([...versions, ...products].map(({ id }) => id));
  const namesakes = new Set(versions.filter(({ name }) => name === current.name).map(({ id }) => id));
  const untraced = withDescendants(products, ({ dataset, origins }) => {
    if (dataset === null) return false;
    return !existing.has(dataset) || (namesakes.has(dataset) && origins.some((origin) => !existing.has(origin)));
  });
  const named = (rows: VersionName[], among: Set<string>): VersionName[] =>
    rows.flatMap(({ id, name, version }) => (among.has(id) ? { id, name, version } : [])).reverse();
  return {
    datasets: named(versions, older),
    models: named(models, holding),
    jobs: jobs.flatMap(({ id }) => (holding.has(id) ? id : [])).reverse(),
    untraced: products.flatMap(({ id }) => (untraced.has(id) && !holding.has(id) ? id : [])).reverse(),
  };
}
