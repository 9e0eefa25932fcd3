import fs from "node:fs";
import path from "node:path";
import type { LimitSettings } from "../api/app.js";
import type { ServerSettings } from "../api/server.js";
import { PREDICTOR_DEFAULTS } from "../jobs/predictor/options.js";
import { LIMITS } from "../spec/limits.js";

/** A mistake on the command line or in the environment. */
export class UsageError extends Error {}

const LOG_LEVELS = "debug, info, warn, error or silent";

/** Each is a flag, and a variable that the flag overrides. */
export const SETTINGS = {
  port: { variable: "PORT", fallback: "8080", help: "port to listen on; 0 picks a free one" },
  host: { variable: "HOST", fallback: "127.0.0.1", help: "address to listen on; any but loopback needs a key" },
  "data-dir": { variable: "NODEWISE_DATA_DIR", fallback: ".nodewise", help: "folder for all that is stored" },
  "database-url": { variable: "DATABASE_URL", fallback: "", help: "a Postgres to use in place of the embedded one" },
  "admin-key": {
    variable: "NODEWISE_ADMIN_KEY",
    fallback: "",
    help: "bearer key of 16 characters or more; prefer the variable, since other users can see a flag",
  },
  "allowed-origins": {
    variable: "NODEWISE_ALLOWED_ORIGINS",
    fallback: "",
    help: "web origins that may call the API, with commas",
  },
  "rate-limit": { variable: "NODEWISE_RATE_LIMIT", fallback: "", help: "requests a minute for each project" },
  "project-jobs": {
    variable: "NODEWISE_PROJECT_JOBS",
    fallback: "",
    help: "jobs that a project may run at once; set it on every worker",
  },
  concurrency: {
    variable: "NODEWISE_CONCURRENCY",
    fallback: "1",
    help: "CPU jobs at once; each GPU runs one more; 0 for no jobs at all",
  },
  "memory-mb": {
    variable: "NODEWISE_MEMORY_MB",
    fallback: "",
    help: "MiB of memory for jobs; by default the machine's",
  },
  "predictor-mb": { variable: "NODEWISE_PREDICTOR_MB", fallback: "2048", help: "MiB of memory for loaded models" },
  "predict-seconds": {
    variable: "NODEWISE_PREDICT_SECONDS",
    fallback: `${PREDICTOR_DEFAULTS.seconds}`,
    help: "seconds that a prediction may take",
  },
  "predict-queue": {
    variable: "NODEWISE_PREDICT_QUEUE",
    fallback: `${PREDICTOR_DEFAULTS.queue}`,
    help: "short predictions that may wait or run at once",
  },
  "upload-mb": {
    variable: "NODEWISE_UPLOAD_MB",
    fallback: `${LIMITS.uploadBytes / 2 ** 20}`,
    help: "largest upload, in MiB",
  },
  connections: {
    variable: "NODEWISE_CONNECTIONS",
    fallback: `${LIMITS.connections}`,
    help: "connections that may be open at once",
  },
  streams: {
    variable: "NODEWISE_STREAMS",
    fallback: `${LIMITS.streams}`,
    help: "event streams that may be open at once",
  },
  "import-dir": { variable: "NODEWISE_IMPORT_DIR", fallback: "", help: "folder whose files requests may import" },
  mirror: { variable: "NODEWISE_MIRROR", fallback: "", help: "address that serves the catalogue's files" },
  "mlflow-uri": { variable: "MLFLOW_TRACKING_URI", fallback: "", help: "an MLflow server to log jobs to" },
  "webhook-hosts": {
    variable: "NODEWISE_WEBHOOK_HOSTS",
    fallback: "",
    help: "hosts that webhooks may be sent to, with commas",
  },
  "webhook-secret": { variable: "NODEWISE_WEBHOOK_SECRET", fallback: "", help: "whsec_… key that signs webhooks" },
  "log-level": { variable: "NODEWISE_LOG_LEVEL", fallback: "info", help: `least level that is logged: ${LOG_LEVELS}` },
} as const;
export type Flag = keyof typeof SETTINGS;

/** As a browser spells it. */
const isOrigin = (text: string): boolean =>
  /^https?:[^*]+$/.test(text) && URL.canParse(text) && new URL(text).origin === text;

const isHttpAddress = (text: string): boolean => /^https?:\/\/[^\s?#]+$/.test(text) && URL.canParse(text);

export interface Settings extends ServerSettings, LimitSettings {
  /** What was ignored, for a command that runs jobs to tell. */
  warnings: string[];
}

export function readSettings(flags: Partial<Record<Flag, string>>, env: NodeJS.ProcessEnv): Settings {
  const text = (flag: Flag): string => flags[flag] || env[SETTINGS[flag].variable] || SETTINGS[flag].fallback;
  const refuse = (flag: Flag, rule: string): never => {
    throw new UsageError(`${flags[flag] ? `--${flag}` : SETTINGS[flag].variable} must be ${rule}.`);
  };
  const integer = (flag: Flag, minimum: number, maximum: number): number => {
    const value = /^\d+$/.test(text(flag)) ? Number(text(flag)) : Number.NaN;
    const rule = `a whole number from ${minimum} to ${maximum}, not "${text(flag)}"`;
    return value >= minimum && value <= maximum ? value : refuse(flag, rule);
  };
  // The refusal does not repeat the value, which may be a secret.
  const matching = (flag: Flag, pattern: RegExp, rule: string): string =>
    !text(flag) || pattern.test(text(flag)) ? text(flag) : refuse(flag, rule);

  const concurrency = integer("concurrency", 0, 1024);
  if (concurrency === 0 && !text("database-url")) {
    refuse("concurrency", "at least 1 without DATABASE_URL, since no other worker can reach the embedded database");
  }
  if (text("webhook-hosts") && !text("webhook-secret")) {
    refuse("webhook-secret", 'set when webhooks are allowed, for example to "whsec_$(openssl rand -base64 32)"');
  }
  const allowedOrigins = text("allowed-origins").toLowerCase().split(/[ ,]+/).filter(Boolean);
  if (!allowedOrigins.every(isOrigin)) {
    refuse(
      "allowed-origins",
      "like https://app.example.com,http://localhost:3000, with no path, wildcard or default port",
    );
  }
  if (allowedOrigins.length > 0 && !text("admin-key")) refuse("admin-key", "set when other origins are allowed");
  const importDir = text("import-dir") ? path.resolve(text("import-dir")) : undefined;
  if (importDir && !fs.existsSync(`${importDir}/.`)) refuse("import-dir", `a folder, and ${importDir} is none`);
  const mlflowUri = isHttpAddress(text("mlflow-uri")) ? text("mlflow-uri") : undefined;
  if (flags["mlflow-uri"] && !mlflowUri) refuse("mlflow-uri", "like https://host:5000");
  // The variable is also MLflow's own, which takes files, databases and "databricks" as well.
  const warnings =
    text("mlflow-uri") && !mlflowUri
      ? ["MLFLOW_TRACKING_URI is ignored: jobs can be logged only to a server, like https://host:5000."]
      : [];

  return {
    warnings,
    port: integer("port", 0, 65_535),
    host: text("host"),
    dataDir: text("data-dir"),
    databaseUrl: matching("database-url", /^postgres(ql)?:\/\//, "like postgres://user:password@host/db") || undefined,
    adminKey: matching("admin-key", /^[!-~]{16,}$/, "at least 16 ASCII characters, with no space") || undefined,
    allowedOrigins,
    rateLimit: text("rate-limit") ? integer("rate-limit", 1, 10 ** 9) : undefined,
    projectJobs: text("project-jobs") ? integer("project-jobs", 1, 10 ** 6) : undefined,
    concurrency,
    memoryBytes: text("memory-mb") ? integer("memory-mb", 1, 2 ** 30) * 2 ** 20 : undefined,
    predictorBytes: integer("predictor-mb", 1, 2 ** 24) * 2 ** 20,
    predictor: { seconds: integer("predict-seconds", 1, 10 ** 6), queue: integer("predict-queue", 1, 10 ** 6) },
    limits: {
      uploadBytes: integer("upload-mb", 1, 2 ** 30) * 2 ** 20,
      connections: integer("connections", 1, 10 ** 6),
      streams: integer("streams", 1, 10 ** 6),
    },
    importDir,
    mirror:
      matching("mirror", /^https?:\/\/[^\s@?#]+$/, "like https://host/folder, with no password or query") || undefined,
    mlflowUri,
    webhookHosts: matching("webhook-hosts", /^[\w.:[\]*, -]+$/, "like hooks.example.com,10.0.0.5:8443")
      .split(/[ ,]+/)
      .filter(Boolean),
    webhookSecret:
      matching("webhook-secret", /^whsec_[A-Za-z0-9+/]{32,}={0,2}$/, '"whsec_" and at least 24 bytes in base64') ||
      undefined,
    logLevel: matching("log-level", /^(debug|info|warn|error|silent)$/, LOG_LEVELS),
  };
}
