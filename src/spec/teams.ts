import Type, { type Static } from "#typebox";
import { Closed, Nullable, string, Timestamp } from "./schema.js";

/** Each may do all that those before it may. */
export const ROLES = ["read", "predict", "write", "admin"] as const;
export type Role = (typeof ROLES)[number];

const Role = Type.Enum([...ROLES], { ...string, description: "Each may do all that those before it may" });

/** Also the name of its folder in the import directory. */
export const Project = (description: string): Type.TString =>
  Type.String({ pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$", maxLength: 64, description });

export const KeyRequest = Closed(
  {
    project: Type.Optional(Project("It need not exist yet; by default the sender's own")),
    role: Role,
    name: Type.Optional(
      Type.String({ pattern: "^[^\\x00-\\x1f]+$", maxLength: 128, description: "Who or what holds it" }),
    ),
  },
  { title: "KeyRequest", examples: [{ project: "risk", role: "predict", name: "checkout service" }] },
);

export const Key = Type.Object(
  { id: Type.String(), project: Type.String(), role: Role, name: Nullable(Type.String()), createdAt: Timestamp },
  { title: "Key", description: "A key, without its secret" },
);
export type Key = Static<typeof Key>;

export const NewKey = Type.Object(
  { ...Key.properties, key: Type.String({ description: "Send as `Authorization: Bearer KEY`. It is not stored" }) },
  { title: "NewKey", description: "A key, with its secret" },
);

export const AuditEntry = Type.Object(
  {
    id: Type.String(),
    project: Type.String(),
    actor: Type.String({ description: "A key's id, `operator`, or `anonymous` on a server without keys" }),
    action: Type.String({ description: "The route's operationId" }),
    path: Type.String({ description: "As requested, without the query" }),
    resource: Nullable(Type.String({ description: "The id of what was made or changed, where the route names one" })),
    requestId: Type.String(),
    createdAt: Timestamp,
  },
  { title: "AuditEntry" },
);
export type AuditEntry = Static<typeof AuditEntry>;
