// Writes docs/options.md from the schemas and tables. With --check, fails if it is out of date.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { COMMANDS } from "../dist/cli/commands.js";
import { SETTINGS } from "../dist/cli/settings.js";
import { isLayered } from "../dist/engine/models/kind.js";
import { MODELS } from "../dist/engine/models/kinds.js";
import { optionTable } from "../dist/engine/models/options.js";
import { SAMPLERS } from "../dist/engine/samplers/kinds.js";
import { PRESETS } from "../dist/planning/presets.js";
import { withKinds } from "../dist/planning/schemas.js";
import { DatasetOptions, TableRoles } from "../dist/spec/dataset-options.js";
import { ExplainOptions } from "../dist/spec/explanation.js";
import { InferenceRequest, ProfileRequest, TrainRequest } from "../dist/spec/job-request.js";
import { AnswerOptions, PredictRequest } from "../dist/spec/prediction.js";
import { SHARED_MODEL_OPTIONS } from "../dist/spec/requests/training.js";

const PAGE = "docs/options.md";

/** The variables that are no setting of the server. A test holds this list to the source. */
const VARIABLES = [
  ["NODEWISE_URL, NODEWISE_KEY", "The server that commands use, and its key"],
  ["MLFLOW_TRACKING_USERNAME, MLFLOW_TRACKING_PASSWORD, MLFLOW_TRACKING_TOKEN", "The credentials for MLflow"],
  ["HTTP_PROXY, HTTPS_PROXY, NO_PROXY", "The proxy for catalogue downloads, MLflow and webhooks"],
  ["NODE_EXTRA_CA_CERTS", "A file with the certificate of a proxy that opens TLS"],
  ["NODEWISE_MPI_LAUNCHER", "The MPI launcher and its options, split at spaces; by default `mpiexec`"],
  ["NODEWISE_MPI_HOSTFILE", "A host file, in the launcher's format"],
  ["NODEWISE_RANK_TIMEOUT", "The seconds that ranks wait for one another; by default 1800"],
  ["NODEWISE_RANK_SILENCE", "The seconds that a rank may give no sign of life; by default 30"],
  ["NODEWISE_NCCL", "The NCCL library, or `off` to sum gradients with MPI"],
  ["NODEWISE_METIS", "The METIS 5 library, or `none` for the built-in partitioner"],
  ["NODEWISE_CUBLAS", "The cuBLAS library, if the loader does not find it"],
  ["NODEWISE_CUDA_ADDON, NODEWISE_MPI_ADDON", "Addons that were compiled on another machine"],
  ["NODEWISE_BUILD_DIR", "Where compiled kernels are kept; by default `build/`, or else under `XDG_CACHE_HOME`"],
  ["CXX, CXXFLAGS, MPICXX, NVCC, CUDA_HOME", "The compilers, more C++ flags, and the CUDA toolkit"],
  ["CUDA_VISIBLE_DEVICES", "The GPUs that a worker may use"],
];

const code = (names) => names.map((name) => `\`${name}\``).join(", ");
const table = (header, rows) =>
  [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
const without = (properties, names) =>
  Object.fromEntries(Object.entries(properties).filter(([name]) => !names.includes(name)));

function sentence(name, text) {
  if (!text) throw new Error(`${name} has no description. Give it one where it is declared.`);
  return `${text.replace(/^[a-z](?!\w*_)/, (letter) => letter.toUpperCase())}.`;
}

/** A field's description, the words that it may be, and the kinds that take it. */
function meaning(name, schema, kinds) {
  const values = [schema, ...(schema.anyOf ?? [])].flatMap((form) => form.enum ?? []);
  const unsaid = values.some((value) => !schema.description?.includes(`\`${value}\``));
  return [kinds && `(${kinds})`, sentence(name, schema.description), unsaid && `Values: ${code(values)}.`]
    .filter(Boolean)
    .join(" ");
}

const rowsOf = (properties, prefix = "") =>
  Object.entries(properties).map(([name, schema]) => [code([prefix + name]), meaning(prefix + name, schema)]);
const fields = (...rows) => table(["Field", "Meaning"], rows.flat());
const summaries = (heading, kinds) =>
  table(
    [heading, "Meaning"],
    Object.entries(kinds).map(([name, kind]) => [code([name]), sentence(name, kind.summary ?? kind.description)]),
  );

const job = withKinds(TrainRequest).properties;
const SECTIONS = [
  "task",
  "split",
  "features",
  "model",
  "sampler",
  "optimizer",
  "stop",
  "checkpoint",
  "runtime",
  "search",
];
const section = (name, leftOut = []) => rowsOf(without(job[name].properties, leftOut), `${name}.`);

function modelRows() {
  const layered = Object.keys(MODELS).filter((name) => isLayered(MODELS[name]));
  const rows = optionTable().map(({ option, schema, kinds }) => {
    const isCommon = layered.every((kind) => kinds.includes(kind));
    return [code([`model.${option}`]), meaning(option, schema, !isCommon && code(kinds))];
  });
  return [...rowsOf(without(SHARED_MODEL_OPTIONS, ["kind"]), "model."), ...rows];
}

function samplerRows() {
  return Object.entries(without(job.sampler.properties, ["kind"])).map(([option, schema]) => {
    const kinds = Object.keys(SAMPLERS).filter((kind) => option in SAMPLERS[kind].options);
    const declared = kinds.length > 0 ? SAMPLERS[kinds[0]].options[option] : schema;
    return [code([`sampler.${option}`]), meaning(option, declared, code(kinds))];
  });
}

const { nodes, edges, labels, properties, ...upload } = DatasetOptions.properties;
const { ignore, types } = nodes.properties;
const roles = (part, prefix, leftOut = []) => rowsOf(without(part.properties, ["ignore", "types", ...leftOut]), prefix);
const beyondTraining = (request, leftOut) => rowsOf(without(request.properties, [...Object.keys(job), ...leftOut]));
const answerOptions = Object.keys({ ...AnswerOptions.properties, ...ExplainOptions.properties });

const text = `# Options

<!-- Written by scripts/option-tables.mjs. Edit the descriptions in the source, and run "npm run openapi". -->

This page lists every field, command and setting. [openapi.yaml](../openapi.yaml) has each field's type and range.

## Jobs

These are the fields of \`POST /v1/jobs\`. Only \`dataset\` is required. Most defaults depend on the data, and the job's
\`spec\` shows them. [Training](training.md) explains the choices.

${fields(rowsOf(without(job, ["type", ...SECTIONS])))}

### Tasks

${fields(section("task"), rowsOf(job.task.properties.forecast.properties, "task.forecast."))}

### Splits

The sizes below are also fields of \`split.train\` and \`split.val\`. Give a part at most one of them.

${fields(section("split", ["train", "val", "test"]), rowsOf(job.split.properties.test.properties, "split.test."))}

### Features

${fields(section("features"))}

### Models

${summaries("`model.kind`", MODELS)}

Brackets mark the options that only some kinds take. An option that a kind does not read is refused.

${fields(modelRows())}

### Samplers

${summaries("`sampler.kind`", SAMPLERS)}

${fields(samplerRows())}

### Optimizer and stopping

${sentence("stop", job.stop.description)}

${fields(section("optimizer"), section("stop"), section("checkpoint"))}

### Runtime and search

${fields(section("runtime"), section("search"))}

### Presets

${summaries("`preset`", PRESETS)}

### Other types of job

A job with \`"type": "inference"\` scores many items into a file. It takes a \`model\`, and the fields of a
[prediction](#predictions) from \`dataset\` on. A job with \`"type": "profile"\` times a sampler, and takes a training job's
\`task\`, \`split\`, \`sampler\` and \`stop\`. The first two fields below are for inference, and the others for profiles.

${fields(beyondTraining(InferenceRequest, answerOptions), beyondTraining(ProfileRequest, []))}

## Uploads

These go in the \`options\` of \`POST /v1/datasets\`. [Data](data.md) explains them.

${fields(rowsOf(upload))}

The next options say what a table's columns mean. A typed part's go under its name, such as \`nodes.user\`. \`labels\`
takes the same as \`nodes\`, and a linked table also takes \`label\`, \`split\` and \`encoding\`.

${fields(
  rowsOf({ ignore, types }, "PART."),
  roles(nodes, "nodes."),
  rowsOf({ time: labels.properties.time }, "labels."),
  roles(edges, "edges."),
  roles(TableRoles, "tables.NAME.", ["label", "split", "encoding"]),
  roles(properties, "properties."),
)}

## Predictions

These are the fields of \`POST /v1/models/{ref}/predict\`. The last two are only for \`/explain\`.

${fields(rowsOf(PredictRequest.properties), rowsOf(ExplainOptions.properties))}

## Commands

\`nodewise COMMAND --help\` lists a command's flags. With \`--json\`, a command that calls the server prints the API's own reply.
A command exits with 1 if it fails, and with 2 if it was mistyped.

${summaries("Command", Object.fromEntries(COMMANDS))}

## Settings

A server or worker reads these when it starts. A flag overrides its variable.

${table(
  ["Variable and flag", "Meaning"],
  Object.entries(SETTINGS).map(([flag, { variable, fallback, help }]) => [
    code([variable, `--${flag}`]),
    sentence(flag, help && `${help}${fallback && `. The default is \`${fallback}\``}`),
  ]),
)}

${table(
  ["Variable", "Meaning"],
  VARIABLES.map(([names, description]) => [code(names.split(", ")), sentence(names, description)]),
)}
`;

const format = ["format", `--stdin-file-path=${PAGE}`];
const page = execFileSync("node_modules/.bin/biome", format, { input: text, encoding: "utf8" });
if (!process.argv.includes("--check")) fs.writeFileSync(PAGE, page);
else if (page !== fs.readFileSync(PAGE, "utf8")) {
  console.error(`${PAGE} is out of date. Run "npm run openapi" and commit the result.`);
  process.exitCode = 1;
}
