// The package's only export. It runs wherever fetch does, so it takes nothing but types from outside this folder.
import type { Choices } from "../spec/choices-reply.js";
import type { Comparison } from "../spec/comparison.js";
import type { DatasetOptions } from "../spec/dataset-options.js";
import type { Dataset, Holders } from "../spec/dataset-reply.js";
import type { ExplainOptions, ExplainRequest, Explanation } from "../spec/explanation.js";
import type { DryRun, Job, JobEvent, JobStatus } from "../spec/job-reply.js";
import type { JobRequest, ResumeRequest, TrainRequest } from "../spec/job-request.js";
import type { Page, PageRequest } from "../spec/list.js";
import type { ModelCard } from "../spec/model-card.js";
import type { Model } from "../spec/model-reply.js";
import type { Prediction, PredictRequest } from "../spec/prediction.js";
import type { Preview } from "../spec/preview.js";
import type { ProblemBody } from "../spec/problem-reply.js";
import type { DatasetReport } from "../spec/report.js";
import type { System } from "../spec/system-reply.js";
import { ApiError, ConnectionError, refusalOf } from "./errors.js";
import { eventData } from "./event-stream.js";
import { type FileOptions, formOf, formRequest, moleculesForm } from "./form-request.js";
import { type FormParts, type StreamedFile, StreamedForm } from "./streamed-form.js";

export type {
  Choices,
  Comparison,
  Dataset,
  DatasetOptions,
  DatasetReport,
  DryRun,
  ExplainRequest,
  Explanation,
  Holders,
  Job,
  JobEvent,
  JobRequest,
  Model,
  ModelCard,
  Page,
  Prediction,
  PredictRequest,
  Preview,
  ProblemBody,
  StreamedFile,
  System,
};
export { ApiError, ConnectionError };

export interface ClientOptions {
  /** Such as http://127.0.0.1:8080. In a page that the server itself serves, "" will do. */
  url: string;
  key?: string;
}

export interface Explanations {
  /** The id of the model that answered. */
  model: string;
  explanations: Explanation[];
}

export interface Abortable {
  signal?: AbortSignal;
}

export interface Repeatable {
  /** A repeat of the call with this key gets what the first one made. */
  idempotencyKey?: string;
}

const keyHeader = ({ idempotencyKey }: Repeatable): RequestOptions["headers"] =>
  idempotencyKey === undefined ? undefined : { "idempotency-key": idempotencyKey };

export interface RequestOptions extends Abortable {
  json?: unknown;
  form?: FormData | StreamedForm;
  /** Undefined values are left out. */
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string>;
}

export interface Upload {
  /** By part: `nodes`, `edges`, `nodes.<type>`, `tables.<name>`, `molecules`, `remove.<name>`… A file's name appears in errors. */
  files: Record<string, Blob | StreamedFile | (Blob | StreamedFile)[]>;
  name?: string;
  base?: string;
  options?: DatasetOptions;
}

export interface Predictions {
  /** The id of the model that answered. */
  model: string;
  predictions: Prediction[];
}

/** Long waits are made of short ones: Node's fetch gives up on a reply after 300 s, and many proxies after 60. */
const WAIT_SECONDS = 30;
const RECONNECT_MS = 1000;
const RECONNECT_TRIES = 30;

const at = (collection: string, reference: string): string => `/v1/${collection}/${encodeURIComponent(reference)}`;
const isLive = (status: JobStatus): boolean => status === "queued" || status === "running";

export interface ImportWatch extends Abortable {
  /** Called every few seconds with the dataset, while it is importing. */
  onProgress?(dataset: Dataset): void;
}

const PROGRESS_SECONDS = 5;

const importRequest = ({ signal, onProgress }: ImportWatch): RequestOptions => ({
  query: { wait: onProgress ? PROGRESS_SECONDS : WAIT_SECONDS },
  signal,
});

function partsOf({ files, name, base, options }: Upload): FormParts {
  const parts: FormParts = [];
  if (name) parts.push(["name", name]);
  if (base) parts.push(["base", base]);
  if (options) parts.push(["options", JSON.stringify(options)]);
  for (const [part, given] of Object.entries(files)) for (const file of [given].flat()) parts.push([part, file]);
  return parts;
}

export class Client {
  readonly url: string;
  readonly #key?: string;

  constructor({ url, key }: ClientOptions) {
    this.url = url.replace(/\/+$/, "");
    this.#key = key;
  }

  /** Any route's successful reply, unread: for downloads. */
  async send(method: string, path: string, options: RequestOptions = {}): Promise<Response> {
    const { json, form, query = {}, signal } = options;
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = new URLSearchParams(Object.fromEntries(given.map(([name, value]) => [name, `${value}`]))).toString();
    const headers = new Headers(options.headers);
    if (this.#key) headers.set("authorization", `Bearer ${this.#key}`);
    if (json !== undefined) headers.set("content-type", "application/json");
    const content = form && json === undefined ? formRequest(form, headers) : { body: JSON.stringify(json) };
    const address = `${this.url}${path}${search && `${path.includes("?") ? "&" : "?"}${search}`}`;
    const response = await fetch(address, { method, headers, signal, ...content }).catch((cause) => {
      signal?.throwIfAborted();
      if (form instanceof StreamedForm && form.failure) throw form.failure;
      const why = cause.cause?.message || cause.cause?.code || cause.message;
      throw new ConnectionError(`No reply from ${this.url || "the server"}: ${why}.`, { cause });
    });
    if (!response.ok) throw await refusalOf(response);
    return response;
  }

  /** Any route's JSON reply; undefined for a 204. */
  async request<T>(method: string, path: string, options?: RequestOptions): Promise<T> {
    const response = await this.send(method, path, options);
    if (response.status === 204) return undefined as T;
    if (!response.headers.get("content-type")?.includes("json")) throw await refusalOf(response);
    return (await response.json()) as T;
  }

  system({ signal }: Abortable = {}): Promise<System> {
    return this.request("GET", "/v1/system", { signal });
  }

  /** Resolves when the dataset is ready, and throws if the data is refused. */
  async uploadDataset(upload: Upload, watch: ImportWatch & Repeatable = {}): Promise<Dataset> {
    return this.#create({ form: formOf(partsOf(upload)), headers: keyHeader(watch) }, watch);
  }

  /** How an upload would be read. Those under the part `files` have their parts guessed. It stores nothing. */
  previewDataset(upload: Upload, { signal }: Abortable = {}): Promise<Preview> {
    return this.request("POST", "/v1/previews", { form: formOf(partsOf(upload)), signal });
  }

  /** The same for a catalogue entry. */
  importDataset(
    request: { source: string; name?: string; options?: DatasetOptions },
    watch: ImportWatch = {},
  ): Promise<Dataset> {
    return this.#create({ json: request }, watch);
  }

  async #create(body: RequestOptions, watch: ImportWatch): Promise<Dataset> {
    const options = importRequest(watch);
    const dataset = await this.request<Dataset>("POST", "/v1/datasets", { ...body, ...options });
    return dataset.status === "ready" ? dataset : this.waitForDataset(dataset.id, watch);
  }

  /** Resolves when the dataset is ready, and throws if its import failed. */
  async waitForDataset(reference: string, watch: ImportWatch = {}): Promise<Dataset> {
    const options = importRequest(watch);
    for (;;) {
      const dataset = await this.request<Dataset>("GET", at("datasets", reference), options);
      if (dataset.error) throw new ApiError(dataset.error);
      if (dataset.status === "ready") return dataset;
      watch.onProgress?.(dataset);
    }
  }

  getDataset(reference: string, { signal }: Abortable = {}): Promise<Dataset> {
    return this.request("GET", at("datasets", reference), { signal });
  }

  /** The columns, the relations and, of linked tables, the keys that were found. */
  getReport(reference: string, { signal }: Abortable = {}): Promise<DatasetReport> {
    return this.request("GET", `${at("datasets", reference)}/report`, { signal });
  }

  /** The versions, models and jobs that may still hold what was removed from this version. */
  getHolders(reference: string, { signal }: Abortable = {}): Promise<Holders> {
    return this.request("GET", `${at("datasets", reference)}/holders`, { signal });
  }

  listDatasets(
    page: PageRequest & { name?: string; search?: string } = {},
    { signal }: Abortable = {},
  ): Promise<Page<Dataset>> {
    return this.request("GET", "/v1/datasets", { query: { ...page }, signal });
  }

  /** The presets and models that would work with the rest of a train request. */
  getChoices({ dataset, ...job }: TrainRequest, { signal }: Abortable = {}): Promise<Choices> {
    return this.request("GET", `${at("datasets", dataset)}/choices`, { query: { job: JSON.stringify(job) }, signal });
  }

  createJob(request: JobRequest, options: Abortable & Repeatable = {}): Promise<Job> {
    return this.request("POST", "/v1/jobs", { json: request, headers: keyHeader(options), signal: options.signal });
  }

  getJob(id: string, { signal }: Abortable = {}): Promise<Job> {
    return this.request("GET", at("jobs", id), { signal });
  }

  listJobs(page: PageRequest = {}, { signal }: Abortable = {}): Promise<Page<Job>> {
    return this.request("GET", "/v1/jobs", { query: { ...page }, signal });
  }

  /** Resolves when the job has ended, in whatever way: see its `status`. */
  async waitForJob(id: string, { signal }: Abortable = {}): Promise<Job> {
    for (;;) {
      const job = await this.request<Job>("GET", at("jobs", id), { query: { wait: WAIT_SECONDS }, signal });
      if (!isLive(job.status)) return job;
    }
  }

  cancelJob(id: string, { signal }: Abortable = {}): Promise<Job> {
    return this.request("POST", `${at("jobs", id)}/cancel`, { signal });
  }

  resumeJob(id: string, request: ResumeRequest = {}, { signal }: Abortable = {}): Promise<Job> {
    return this.request("POST", `${at("jobs", id)}/resume`, { json: request, signal });
  }

  /** Each event after `after` once, stored then live, until the job ends. It outlasts 30 s without the server. */
  async *jobEvents(id: string, { after = 0, signal }: Abortable & { after?: number } = {}): AsyncGenerator<JobEvent> {
    const path = `${at("jobs", id)}/events`;
    const headers = { accept: "text/event-stream" };
    for (let failures = 0; ; ) {
      try {
        const { body, status } = await this.send("GET", path, { query: { after }, headers, signal });
        if (status === 204) return;
        let hasEnded = false;
        for await (const data of body ? eventData(body) : []) {
          const event: JobEvent = JSON.parse(data);
          after = event.seq;
          failures = 0;
          if (event.status) hasEnded = !isLive(event.status);
          yield event;
        }
        // A stream also ends when its server shuts down. Only the 204 says that nothing more will come.
        if (hasEnded) continue;
        failures = 0;
      } catch (error) {
        signal?.throwIfAborted();
        const isFinal = error instanceof ApiError && error.problem.status < 500 && error.problem.status !== 429;
        if (isFinal || ++failures > RECONNECT_TRIES) throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    }
  }

  getModel(reference: string, { signal }: Abortable = {}): Promise<Model> {
    return this.request("GET", at("models", reference), { signal });
  }

  /** With `expected`, it throws `alias-moved` unless the alias points at that version, or with null does not exist. */
  setAlias(
    { name, version }: Pick<Model, "name" | "version">,
    alias: string,
    { expected, signal }: Abortable & { expected?: number | null } = {},
  ): Promise<Model> {
    const path = `${at("models", name)}/aliases/${encodeURIComponent(alias)}`;
    return this.request("PUT", path, { json: { version, expected }, signal });
  }

  getModelCard(reference: string, { signal }: Abortable = {}): Promise<ModelCard> {
    return this.request("GET", `${at("models", reference)}/card`, { signal });
  }

  async getModelCardMarkdown(reference: string, { signal }: Abortable = {}): Promise<string> {
    return (
      await this.send("GET", `${at("models", reference)}/card`, { query: { format: "markdown" }, signal })
    ).text();
  }

  listModels(page: PageRequest = {}, { signal }: Abortable = {}): Promise<Page<Model>> {
    return this.request("GET", "/v1/models", { query: { ...page }, signal });
  }

  predict(model: string, request: PredictRequest, { signal }: Abortable = {}): Promise<Predictions> {
    return this.request("POST", `${at("models", model)}/predict`, { json: request, signal });
  }

  /** For a file of molecules: a table of SMILES, a .smi file, SDF or XYZ, plain or gzipped. */
  predictFile(
    model: string,
    file: Blob,
    { signal, embeddings, coverage, threshold }: Abortable & FileOptions = {},
  ): Promise<Predictions> {
    const form = moleculesForm(file, { embeddings, coverage, threshold });
    return this.request("POST", `${at("models", model)}/predict`, { form, signal });
  }

  /** The predictions, each with the columns, edges or atoms that made it. */
  explain(model: string, request: ExplainRequest, { signal }: Abortable = {}): Promise<Explanations> {
    return this.request("POST", `${at("models", model)}/explain`, { json: request, signal });
  }

  /** For a file of molecules. */
  explainFile(
    model: string,
    file: Blob,
    { signal, ...options }: Abortable & ExplainOptions & FileOptions = {},
  ): Promise<Explanations> {
    const form = moleculesForm(file, options);
    return this.request("POST", `${at("models", model)}/explain`, { form, signal });
  }
}
