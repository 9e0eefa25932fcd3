// One rank of launch.ts's `runRanks`. Results go through files, as a launcher mixes long outputs.
import fs from "node:fs";
import path from "node:path";
import { joinRanks } from "../../../dist/engine/ranks/mpi.js";

const [script, folder] = process.argv.slice(2);
const { default: run } = await import(script);
const ranks = joinRanks();
const result = await run(ranks, JSON.parse(fs.readFileSync(path.join(folder, "input"), "utf8")));
fs.writeFileSync(path.join(folder, `${ranks.rank}`), JSON.stringify(result ?? null));
ranks.leave();
