// The tables of migrations/teams.ts, as rows.
import { EntitySchema } from "typeorm";
import type { AuditEntry, Key } from "../spec/teams.js";
import type { ResourceRow } from "./entities.js";

export interface KeyRow extends ResourceRow, Pick<Key, "role" | "name"> {
  /** SHA-256 of the secret, which is too long to guess and so needs no slow hash. */
  hash: string;
  /** Of the Idempotency-Key and its sender's key together. */
  idempotencyDigest: string | null;
  fingerprint: string | null;
}

export type AuditRow = ResourceRow & Omit<AuditEntry, "createdAt">;

const text = { type: "text" } as const;
const textOrNull = { type: "text", nullable: true } as const;

const resource = {
  id: { ...text, primary: true },
  project: text,
  ordinal: { type: "bigint", insert: false, update: false },
  createdAt: { type: "timestamptz", name: "created_at" },
} as const;

export const KeyEntity = new EntitySchema<KeyRow>({
  name: "keys",
  columns: {
    ...resource,
    role: text,
    name: textOrNull,
    hash: text,
    idempotencyDigest: { ...textOrNull, name: "idempotency_digest" },
    fingerprint: textOrNull,
  },
});

export const AuditEntity = new EntitySchema<AuditRow>({
  name: "audit",
  columns: {
    ...resource,
    actor: text,
    action: text,
    path: text,
    resource: textOrNull,
    requestId: { ...text, name: "request_id" },
  },
});
