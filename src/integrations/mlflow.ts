import type { Notice } from "../spec/delivery.js";
import { hasEnded, type JobStatus } from "../spec/job-reply.js";
import { type DeliveryBatch, exponentialBackoff, type Integration, StartOver, Undeliverable } from "./integration.js";
import { batches, metricsOf, pairs, paramsOf, tagsOf } from "./mlflow-batches.js";
import { type MlflowClient, MlflowError } from "./mlflow-client.js";
import { scalarsOf } from "./scalars.js";

type Call = <Reply>(route: string, body?: object) => Promise<Reply>;
type State = { run: string };
type LiveJob = NonNullable<DeliveryBatch<State>["job"]>;
type Run = { info: { run_id: string }; data?: { params?: { key: string }[] } };

const RUN_STATUS: Record<JobStatus, string> = {
  queued: "SCHEDULED",
  running: "RUNNING",
  succeeded: "FINISHED",
  failed: "FAILED",
  cancelled: "KILLED",
};

const hasCode = (error: unknown, code: string): boolean => error instanceof MlflowError && error.code === code;

async function experimentOf(call: Call, project: string): Promise<string> {
  const name = `nodewise/${project}`;
  const route = `experiments/get-by-name?experiment_name=${encodeURIComponent(name)}`;
  const find = async (): Promise<string> =>
    (await call<{ experiment: { experiment_id: string } }>(route)).experiment.experiment_id;
  try {
    return await find();
  } catch (error) {
    if (!hasCode(error, "RESOURCE_DOES_NOT_EXIST")) throw error;
  }
  await call("experiments/create", { name }).catch((error) => {
    if (!hasCode(error, "RESOURCE_ALREADY_EXISTS")) throw error;
  });
  return find();
}

async function log(call: Call, run: string, bodies: Iterable<object>): Promise<void> {
  for (const body of bodies) await call("runs/log-batch", { run_id: run, ...body });
}

/** Looks before it creates, since an earlier turn may have made the run and then failed. */
async function openRun(call: Call, { id, project, tags }: Notice["job"], job: LiveJob): Promise<string> {
  const experiment = await experimentOf(call, project);
  const search = { experiment_ids: [experiment], filter: `tags.\`nodewise.job\` = '${id}'`, max_results: 1 };
  const fresh = {
    experiment_id: experiment,
    run_name: id,
    start_time: Date.parse(job.startedAt),
    tags: [{ key: "nodewise.job", value: id }],
  };
  const { runs } = await call<{ runs?: Run[] }>("runs/search", search);
  const { info, data } = runs?.[0] ?? (await call<{ run: Run }>("runs/create", fresh)).run;
  // A param cannot be changed, and a resumed job's `stop` may have been.
  const logged = new Set(data?.params?.map(({ key }) => key));
  const params = paramsOf(job.spec).filter(({ key }) => !logged.has(key));
  await log(call, info.run_id, [...batches("params", params), ...batches("tags", tagsOf(tags))]);
  return info.run_id;
}

async function setStatus(call: Call, run: string, status: JobStatus, time: string): Promise<void> {
  const end = hasEnded(status) && { end_time: Date.parse(time) };
  await call("runs/update", { run_id: run, status: RUN_STATUS[status], ...end });
}

async function send(call: Call, { notice, bookmark, job, events }: DeliveryBatch<State>): Promise<State | null> {
  if (!job) {
    if (bookmark) await setStatus(call, bookmark.run, notice.job.status, notice.time);
    return bookmark;
  }
  const run = bookmark?.run ?? (await openRun(call, notice.job, job));
  await log(call, run, batches("metrics", metricsOf(scalarsOf(events, job.result))));
  const change = events.filter(({ status }) => status).at(-1);
  if (!change?.status) return { run };
  const tags = Object.entries({
    "nodewise.stop": "stop" in job.spec ? JSON.stringify(job.spec.stop) : "",
    "nodewise.model": notice.job.model ?? "",
    "nodewise.message": change.message ?? "",
  });
  // The message is sent even when empty, to replace that of an earlier status.
  await log(call, run, batches("tags", pairs(tags.filter(([key, value]) => value || key === "nodewise.message"))));
  await setStatus(call, run, change.status, change.time);
  return { run };
}

/** Logs each job as one run, in its project's experiment. MLflow ignores a metric that it is sent twice. */
export function mlflowIntegration(client: MlflowClient): Integration<State> {
  return {
    name: "mlflow",
    pageEvents: 100,
    concurrency: 2,
    timeoutSeconds: 45,
    retrySeconds: exponentialBackoff,
    failsAsOne: true,
    async send(batch, signal) {
      try {
        return await send((route, body) => client.call(route, body, signal), batch);
      } catch (error) {
        const { message } = error as Error;
        if (batch.bookmark && hasCode(error, "RESOURCE_DOES_NOT_EXIST")) throw new StartOver(message);
        // As when someone has deleted the run. A deleted experiment is waited for, since it may be restored.
        if (batch.bookmark && hasCode(error, "INVALID_PARAMETER_VALUE")) throw new Undeliverable(message);
        throw error;
      }
    },
  };
}
