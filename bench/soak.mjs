// The resident memory of the server, its database and its predictor, over many jobs and predictions. Linux only.
// node bench/soak.mjs [--jobs 300] [--predictions 100000]
import { once } from "node:events";
import fs from "node:fs";
import { parseArgs } from "node:util";
import { WebSocket } from "ws";
import { megabytes } from "./figures.mjs";
import { withServer } from "./server.mjs";

const DEFAULTS = { jobs: "300", predictions: "100000" };
const options = Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: value }]);
const { values } = parseArgs({ options: Object.fromEntries(options) });
const [jobs, predictions] = [Number(values.jobs), Number(values.predictions)];
const READINGS = 10;
const AT_ONCE = 16;

const proc = (pid, name) => fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
const resident = (pid) => megabytes(1024 * Number(/VmRSS:\s+(\d+)/.exec(proc(pid, "status"))[1]));

function reading(pid) {
  const children = proc(pid, `task/${pid}/children`).trim().split(" ");
  const named = (script) => children.find((child) => proc(child, "cmdline").includes(script));
  const descriptors = fs.readdirSync(`/proc/${pid}/fd`).length;
  return `server ${resident(pid)} MB with ${descriptors} descriptors, database ${resident(named("embedded"))} MB, predictor ${resident(named("predictor"))} MB`;
}

await withServer(
  async ({ url, pid, post, ended }) => {
    const dataset = "demo-citations";
    await post("/v1/datasets", { source: dataset });
    let asked = 0;
    const question = () => {
      const id = `paper-${asked++ % 1000}`;
      return asked % 50
        ? { nodes: [id] }
        : { nodes: ["new"], add: { nodes: [{ id: "new" }], edges: [{ src: id, dst: "new" }] } };
    };

    for (let job = 1; job <= jobs; job++) {
      const spec = job % 3 ? { dataset, baselines: false, stop: { epochs: 5 } } : { type: "inference", model: dataset };
      const { id } = await post("/v1/jobs", spec);
      await once(new WebSocket(`${url.replace("http", "ws")}/v1/jobs/${id}/stream`), "close");
      await ended("jobs", { id });
      // Each new version is loaded, so the predictor fills its budget and then has to drop models.
      const ask = async () => {
        while (asked < (predictions * job) / jobs) await post(`/v1/models/${dataset}/predict`, question());
      };
      await Promise.all(Array.from({ length: AT_ONCE }, ask));
      if (job % Math.ceil(jobs / READINGS) === 0) console.log(`${job} jobs, ${asked} predictions: ${reading(pid)}`);
    }
  },
  ["--predictor-mb=16"],
);
