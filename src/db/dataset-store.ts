import type { DataSource, Repository } from "typeorm";
import type { Page, PageRequest } from "../spec/list.js";
import { recordAction, retractAction } from "./actions.js";
import type { Changes } from "./changes.js";
import { placeUpload } from "./dataset-naming.js";
import { assertUnused } from "./dependants.js";
import { DatasetEntity, type DatasetRow } from "./entities.js";
import { type HoldingRows, readHolders } from "./holders.js";
import { createOnce, type Idempotency } from "./idempotency.js";
import { ignoreOutage } from "./outage.js";
import { readPage } from "./pages.js";
import { QueryCache } from "./query-cache.js";
import { assertExact, findReferenced, missing, returnVersion } from "./versions.js";

export type NewDataset = Pick<DatasetRow, "id" | "project" | "name" | "source">;

const READY = "item.status = 'ready'";
const REPORT_FIELDS = ["id", "name", "version", "error"] as const;

export type ReportText = Pick<DatasetRow, (typeof REPORT_FIELDS)[number]> & { report: string | null };

export class DatasetStore {
  readonly #rows: Repository<DatasetRow>;
  readonly #cache: QueryCache<DatasetRow>;

  constructor(
    private readonly source: DataSource,
    private readonly changes: Changes,
  ) {
    this.#rows = source.getRepository(DatasetEntity);
    this.#cache = new QueryCache(changes, "rows:datasets");
  }

  /** Queues a dataset for import. A repeated key returns the earlier dataset, which has another id. */
  async create(dataset: NewDataset, idempotency?: Idempotency): Promise<DatasetRow> {
    const row = await createOnce(this.#rows, dataset.project, idempotency, () =>
      this.source.transaction(async (manager) => {
        const place = await placeUpload(manager, dataset);
        await manager.insert(DatasetEntity, { ...dataset, ...idempotency, ...place, status: "importing" });
        await recordAction(manager, dataset);
        return manager.findOneByOrFail(DatasetEntity, { id: dataset.id });
      }),
    );
    this.changes.announce("queue:datasets");
    return row;
  }

  /** As `read`, but a ready version is remembered for a moment. */
  async get(project: string, reference: string): Promise<DatasetRow> {
    const row = await this.#cache.get(`${project}/${reference}`, () => this.read(project, reference));
    return row.status === "ready" ? row : this.read(project, reference);
  }

  /** A bare name means its newest ready version, or its newest while none is ready. */
  read(project: string, reference: string): Promise<DatasetRow> {
    return findReferenced(this.#rows, "dataset", { project, reference, preferred: READY });
  }

  /** As `read`, with the report as JSON. That of a wide table would hold up the server while it was parsed. */
  async readReport(project: string, reference: string): Promise<ReportText> {
    const lookup = { project, reference, preferred: READY, fields: REPORT_FIELDS };
    const { id, name, version, error } = await findReferenced(this.#rows, "dataset", lookup);
    const sql = "SELECT report::text FROM datasets WHERE id = $1";
    const [stored] = await this.source.query<Pick<ReportText, "report">[]>(sql, [id]);
    if (!stored) throw missing("dataset", reference);
    return { id, name, version, error, ...stored };
  }

  holders(dataset: DatasetRow): Promise<HoldingRows> {
    return readHolders(this.source.manager, dataset);
  }

  list(
    project: string,
    { name, ...page }: PageRequest & { name?: string; search?: string },
  ): Promise<Page<DatasetRow>> {
    return readPage(this.#rows, { project, name }, page);
  }

  /** The dataset once its import has ended, or as it was last seen when `signal` aborts. It waits through an outage. */
  async untilEnded(dataset: DatasetRow, signal: AbortSignal, { orHeldUp = false } = {}): Promise<DatasetRow> {
    const isOver = ({ status, error }: DatasetRow): boolean => status !== "importing" || (orHeldUp && error !== null);
    let latest = dataset;
    if (isOver(latest)) return latest;
    for await (const _ of this.changes.watch(`status:${dataset.id}`, signal)) {
      latest = (await this.read(dataset.project, dataset.id).catch(ignoreOutage)) ?? latest;
      if (isOver(latest)) break;
    }
    return latest;
  }

  async delete(project: string, reference: string): Promise<DatasetRow> {
    assertExact("dataset", reference);
    const dataset = await this.read(project, reference);
    await this.source.transaction(async (manager) => {
      await manager.query("SELECT 1 FROM datasets WHERE id = $1 FOR UPDATE", [dataset.id]);
      await assertUnused(manager, dataset);
      await manager.delete(DatasetEntity, dataset.id);
      await recordAction(manager, dataset);
    });
    this.changes.announce("rows:datasets", `status:${dataset.id}`, `cancel:${dataset.id}`);
    return dataset;
  }

  /** Removes every trace of an upload that was refused before its sender learnt of an id or a version. */
  async discard(dataset: DatasetRow): Promise<void> {
    await this.source.transaction(async (manager) => {
      await manager.delete(DatasetEntity, dataset.id);
      await returnVersion(manager, "dataset", dataset);
      await retractAction(manager);
    });
  }
}
