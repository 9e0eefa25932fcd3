// An action is a change that a request asks for. The store that makes it calls `recordAction` in the same transaction,
// so the change and its entry in the audit trail are committed together or not at all.
import { AsyncLocalStorage } from "node:async_hooks";
import type { EntityManager } from "typeorm";
import { Problem } from "../spec/problem.js";
import { isId, newId } from "./ids.js";
import { AuditEntity, type AuditRow } from "./team-entities.js";

export interface Action {
  /** Who asked for what. */
  request: Omit<AuditRow, "id" | "ordinal" | "resource">;
  /** Set once the entry has been written. */
  entryId?: string;
}

/** What an action changed. By default it has no id, and lies in the actor's project. */
export interface Changed {
  id?: string;
  project?: string;
}

const underWay = new AsyncLocalStorage<Action>();

/** Whatever `work` changes in the stores is recorded as `action`. */
export function perform<Value>(action: Action, work: () => Value): Value {
  return underWay.run(action, work);
}

export function keyRevoked(): Problem {
  return new Problem(401, "unauthorized", "The key was revoked while this request was being sent. Nothing was kept.");
}

/**
 * Adds the entry, or refuses the change if its key has been revoked since the request began. The lock makes a
 * revocation wait for the commit, so nothing that a key does takes effect after it. Outside a request it does nothing.
 */
export async function recordAction(manager: EntityManager, { id, project }: Changed = {}): Promise<void> {
  const action = underWay.getStore();
  if (!action) return;
  const { request } = action;
  if (isId(request.actor, "key")) {
    const keys = await manager.query<unknown[]>("SELECT 1 FROM keys WHERE id = $1 FOR KEY SHARE", [request.actor]);
    if (keys.length === 0) throw keyRevoked();
  }
  const entry = { ...request, id: newId("aud"), project: project ?? request.project, resource: id ?? null };
  await manager.insert(AuditEntity, entry);
  action.entryId = entry.id;
}

/** For the transaction that undoes an action, when its request is refused after all. */
export async function retractAction(manager: EntityManager): Promise<void> {
  const entryId = underWay.getStore()?.entryId;
  if (entryId) await manager.delete(AuditEntity, entryId);
}
