// Parquet and npy copies of an inference job's JSON lines. They are made when first asked for, and kept beside them.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { eachLine } from "../../datasets/tables/sources/lines.js";
import { needsFloat64 } from "../../spec/digits.js";
import type { Prediction } from "../../spec/prediction.js";
import { sync } from "../upkeep/data-folder.js";
import { holdsCauseNumbers } from "./cause-columns.js";
import { outputFile } from "./context.js";
import { cellReader, holdsNumbers } from "./output-columns.js";

/** Holds an OutputShape. JSON objects cannot be trusted with the order of classes such as "10" and "2". */
export const SHAPE_FILE = "output-shape.json";

export interface OutputShape {
  rows: number;
  /** Those of the CSV file. */
  headers: string[];
}

/** Few enough that encoding a row group does not hold up other requests. */
const GROUP_CELLS = 1 << 17;
const NPY_BUFFER_VALUES = 1 << 18;

const eachPrediction = (jsonl: string, visit: (prediction: Prediction) => void): Promise<void> =>
  eachLine({ name: path.basename(jsonl), path: jsonl }, (text) => visit(JSON.parse(text)));

function parquetType(header: string): "BOOLEAN" | "DOUBLE" | "STRING" {
  if (header === "fallback" || header === "unusual") return "BOOLEAN";
  return holdsNumbers(header) || holdsCauseNumbers(header) ? "DOUBLE" : "STRING";
}

async function writeParquet(jsonl: string, { headers }: OutputShape, target: string): Promise<void> {
  const { fileWriter, ParquetWriter, schemaFromColumnData } = await import("hyparquet-writer");
  const columnData = headers.map((name) => ({
    name,
    type: parquetType(name),
    data: [] as (string | number | boolean | null)[],
    offsetIndex: false,
  }));
  const schema = schemaFromColumnData({ columnData });
  const writer = new ParquetWriter({ writer: fileWriter(target), schema, statistics: false });
  const columns = headers.map(cellReader);
  const rowGroupSize = Math.max(256, Math.floor(GROUP_CELLS / headers.length));
  function flush(): void {
    writer.write({ columnData, rowGroupSize });
    for (const column of columnData) column.data = [];
  }
  await eachPrediction(jsonl, (prediction) => {
    for (const [i, cell] of columns.entries()) columnData[i].data.push(cell(prediction) ?? null);
    if (columnData[0].data.length === rowGroupSize) flush();
  });
  flush();
  await writer.finish();
}

/** Version 1.0, padded so that the data starts at a multiple of 64. */
function npyHeader(rows: number, width: number, valueBytes: number): Buffer {
  const text = `{'descr': '<f${valueBytes}', 'fortran_order': False, 'shape': (${rows}, ${width}), }`.padEnd(117);
  return Buffer.from(`\x93NUMPY\x01\x00\x76\x00${text}\n`, "latin1");
}

async function hasLongValues(jsonl: string): Promise<boolean> {
  let found = false;
  await eachPrediction(jsonl, ({ values = {} }) => {
    found ||= Object.values(values).some(needsFloat64);
  });
  return found;
}

/** [rows, width]: the embeddings if the job has them, else its other numbers. It is float32 where that loses nothing. */
async function writeNpy(jsonl: string, { rows, headers }: OutputShape, target: string): Promise<void> {
  const embeddings = headers.filter((header) => header.startsWith("embedding_"));
  const columns = (embeddings.length > 0 ? embeddings : headers.filter(holdsNumbers)).map(cellReader);
  const holdsValues = embeddings.length === 0 && headers.some((header) => header.startsWith("value_"));
  const buffer = new (holdsValues && (await hasLongValues(jsonl)) ? Float64Array : Float32Array)(NPY_BUFFER_VALUES);
  let used = 0;
  function flush(): void {
    fs.appendFileSync(target, new Uint8Array(buffer.buffer, 0, buffer.BYTES_PER_ELEMENT * used));
    used = 0;
  }
  fs.writeFileSync(target, npyHeader(rows, columns.length, buffer.BYTES_PER_ELEMENT));
  await eachPrediction(jsonl, (prediction) => {
    for (const cell of columns) {
      if (used === buffer.length) flush();
      buffer[used++] = Number(cell(prediction) ?? Number.NaN);
    }
  });
  flush();
}

const WRITERS = { parquet: writeParquet, npy: writeNpy };

async function convert(folder: string, format: keyof typeof WRITERS, file: string): Promise<void> {
  // Another server may be making the same file.
  const partial = `${file}.${randomUUID()}`;
  try {
    const shape: OutputShape = JSON.parse(await fs.promises.readFile(path.join(folder, SHAPE_FILE), "utf8"));
    await WRITERS[format](path.join(folder, outputFile("jsonl")), shape, partial);
    await sync(partial);
    await fs.promises.rename(partial, file);
  } catch (error) {
    await fs.promises.rm(partial, { force: true });
    // The job has no predictions, or has just been deleted.
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
}

const underWay = new Map<string, Promise<void>>();

/** Makes the file of this format in a job's output folder, unless it is there or cannot be had. */
export function ensureOutput(folder: string, format: keyof typeof WRITERS): Promise<void> {
  const file = path.join(folder, outputFile(format));
  if (fs.existsSync(file)) return Promise.resolve();
  const work = underWay.get(file) ?? convert(folder, format, file).finally(() => underWay.delete(file));
  underWay.set(file, work);
  return work;
}
