import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { readSettings } from "../../src/cli/settings.js";
import { VERSION } from "../../src/spec/version.js";
import { BIN, CLEAN_ENV } from "./process.js";

it.each([
  [["--version"], {}, 0, VERSION],
  [["--help"], {}, 0, "NODEWISE_DATA_DIR"],
  [["train", "--help"], {}, 0, "--unknown-nodes <HOW>"],
  [["train", "-h"], {}, 0, "se3-transformer"],
  [[], {}, 2, "Name a command"],
  [["verify", "extra"], {}, 2, "too many arguments"],
  [["srve"], {}, 2, "unknown command 'srve'. Did you mean serve?"],
  [["serve", "--prot", "1"], {}, 2, "--prot"],
  [["serve"], { PORT: "http" }, 2, 'PORT must be a whole number from 0 to 65535, not "http"'],
  [["serve", "--admin-key", "short"], {}, 2, "--admin-key must be at least 16"],
  [["serve", "--mlflow-uri", "sqlite:///x.db"], {}, 2, "--mlflow-uri must be like"],
  [["backup"], {}, 2, `missing required argument 'DEST'. See "nodewise backup --help"`],
  [["serve", "--allow-damaged"], {}, 2, "unknown option '--allow-damaged'"],
  [["worker"], {}, 2, "A worker needs DATABASE_URL"],
  [["serve", "--concurrency", "0"], {}, 2, "at least 1 without DATABASE_URL"],
  [["serve"], { HOST: "0.0.0.0" }, 1, "Set NODEWISE_ADMIN_KEY"],
])("nodewise %j with %j exits with %i", (args, env, code, words) => {
  const options = { env: { ...CLEAN_ENV, ...env }, encoding: "utf8" as const, timeout: 30_000 };
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], options);
  expect(code === 0 ? stdout : stderr).toContain(words);
  expect(status).toBe(code);
});

it("prefers a flag to its variable, and takes an empty variable as unset", () => {
  const settings = readSettings({ port: "1" }, { PORT: "2", NODEWISE_DATA_DIR: "/data", DATABASE_URL: "", HOST: "" });
  expect(settings).toMatchObject({ port: 1, dataDir: "/data", databaseUrl: undefined, host: "127.0.0.1" });
});

it.each(["sqlite:///x.db", "file:./mlruns", "databricks", "http://[::1"])("ignores MLFLOW_TRACKING_URI=%s", (uri) => {
  const { mlflowUri, warnings } = readSettings({}, { MLFLOW_TRACKING_URI: uri });
  expect([mlflowUri, warnings]).toEqual([undefined, [expect.stringContaining("MLFLOW_TRACKING_URI is ignored")]]);
});
