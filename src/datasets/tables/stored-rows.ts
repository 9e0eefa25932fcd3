import type { Row } from "./row.js";

/** A base's rows are on no line of any file. They were accepted once, and the user can no longer edit them. */
export const isStored = (row: Row): boolean => row.line === 0;
