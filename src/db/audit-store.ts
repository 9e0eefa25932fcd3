import type { DataSource, Repository } from "typeorm";
import type { Page, PageRequest } from "../spec/list.js";
import { newId } from "./ids.js";
import { readPage } from "./pages.js";
import { AuditEntity, type AuditRow } from "./team-entities.js";

/** The trail of changes. Nothing alters or deletes an entry. */
export class AuditStore {
  readonly #rows: Repository<AuditRow>;

  constructor(source: DataSource) {
    this.#rows = source.getRepository(AuditEntity);
  }

  async add(entry: Omit<AuditRow, "id" | "ordinal">): Promise<void> {
    await this.#rows.insert({ ...entry, id: newId("aud") });
  }

  /** Without a project, every project's. */
  list(project: string | undefined, page: PageRequest): Promise<Page<AuditRow>> {
    return readPage(this.#rows, { project }, page);
  }
}
