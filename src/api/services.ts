import type { TypeBoxTypeProvider } from "@fastify/type-provider-typebox";
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { Database } from "../db/database.js";
import type { Predictor } from "../jobs/predictor/predictor.js";
import type { OutputConverter } from "../jobs/processes/output-converter.js";
import type { Previewer } from "../jobs/processes/previewer.js";
import type { DataFolder } from "../jobs/upkeep/data-folder.js";
import type { Machine } from "../jobs/worker/hardware/machine.js";
import type { Worker } from "../jobs/worker/worker.js";
import type { IntegrationName } from "../spec/delivery.js";

/** What routes work with. They touch it only while answering, so the contract can be printed without a database. */
export interface Services {
  database: Database;
  data: DataFolder;
  importDir?: string;
  predictor: Predictor;
  converter: OutputConverter;
  previewer: Previewer;
  machine: Machine;
  worker: Worker;
  /** Those that this process sends to. */
  integrations: IntegrationName[];
  /** Those that a job's webhook may name. */
  webhookHosts?: string[];
  webhookSecretOf(project: string): string | undefined;
  /** Aborted when the server begins to shut down, which ends waits and streams. */
  closing: AbortSignal;
}

/** Fastify, with requests and replies typed by their schemas. */
export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  TypeBoxTypeProvider
>;
