import type { DataSource } from "typeorm";
import type { Changes } from "./changes.js";

export class DeliveryQueue {
  constructor(
    readonly source: DataSource,
    readonly changes: Changes,
  ) {}
}
