import type { DataSource } from "typeorm";

export interface StoredReply<Body> {
  status: number;
  body: Body;
}

/** A request with an Idempotency-Key, and what it created. */
export interface Repeatable {
  resource: "dataset" | "job" | "model";
  id: string;
  route: string;
  key: string;
}

export class ReplyStore {
  constructor(private readonly source: DataSource) {}

  async find<Body>({ id, route, key }: Repeatable): Promise<StoredReply<Body> | undefined> {
    const sql = "SELECT status, body FROM first_replies WHERE resource_id = $1 AND route = $2 AND idempotency_key = $3";
    return (await this.source.query<StoredReply<Body>[]>(sql, [id, route, key]))[0];
  }

  /** The first reply: this one, unless a repeat has just been quicker. */
  async keep<Body>(request: Repeatable, reply: StoredReply<Body>): Promise<StoredReply<Body>> {
    const { resource, id, route, key } = request;
    await this.source.query(
      `INSERT INTO first_replies (resource_id, route, idempotency_key, project, status, body, ${resource}_id)
       SELECT id, $2, $3, project, $4, $5, id FROM ${resource}s WHERE id = $1 FOR KEY SHARE ON CONFLICT DO NOTHING`,
      [id, route, key, reply.status, JSON.stringify(reply.body)],
    );
    return (await this.find(request)) ?? reply;
  }
}
