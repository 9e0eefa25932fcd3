import type { Repository } from "typeorm";
import type { Page, PageRequest } from "../spec/list.js";
import type { ResourceRow } from "./entities.js";

/** Newest first. The cursor is the last row's ordinal, so rows made or deleted between pages shift nothing. */
export async function readPage<Row extends ResourceRow>(
  rows: Repository<Row>,
  filters: { project: string | undefined; name?: string; status?: string },
  { limit = 50, cursor, search }: PageRequest & { search?: string },
): Promise<Page<Row>> {
  const query = rows
    .createQueryBuilder("item")
    .where(Object.fromEntries(Object.entries(filters).filter(([, value]) => value !== undefined)))
    .orderBy("item.ordinal", "DESC")
    .limit(limit + 1);
  if (cursor) query.andWhere("item.ordinal < :cursor", { cursor });
  if (search) query.andWhere("strpos(lower(item.name), lower(:search)) > 0", { search });
  const found = await query.getMany();
  return { items: found.slice(0, limit), next: found.length > limit ? found[limit - 1].ordinal : null };
}
