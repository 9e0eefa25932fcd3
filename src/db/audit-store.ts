import type { DataSource, Repository } from "typeorm";
import type { Page, PageRequest } from "../spec/list.js";
import { readPage } from "./pages.js";
import { AuditEntity, type AuditRow } from "./team-entities.js";

/** Reads the trail of changes, which actions.ts writes. */
export class AuditStore {
  readonly #rows: Repository<AuditRow>;

  constructor(source: DataSource) {
    this.#rows = source.getRepository(AuditEntity);
  }

  /** Without a project, every project's. */
  list(project: string | undefined, page: PageRequest): Promise<Page<AuditRow>> {
    return readPage(this.#rows, { project }, page);
  }
}
