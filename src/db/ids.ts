import { randomBytes } from "node:crypto";

export type IdPrefix = "ds" | "job" | "mdl" | "wrk" | "key" | "aud";

export const newId = (prefix: IdPrefix): string => `${prefix}_${randomBytes(10).toString("hex")}`;

export const isId = (text: string, prefix: IdPrefix): boolean => new RegExp(`^${prefix}_[0-9a-f]{20}$`).test(text);
