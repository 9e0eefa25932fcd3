import { expect, it, onTestFinished } from "vitest";
import type { ClaimedDelivery } from "../../src/db/delivery-queue.js";
import { mlflowIntegration } from "../../src/integrations/mlflow.js";
import { MlflowClient } from "../../src/integrations/mlflow-client.js";
import { DeliveryWorker } from "../../src/jobs/deliveries/delivery-worker.js";
import { eventually, Receiver } from "../integrations/receiver.js";
import { describeOnEachDatabase, freshStorage, silent } from "./databases.js";
import { addDataset, addJob, countFromOne, PROJECT, RESULT } from "./rows.js";

const DONE = { sentSeq: 2, bookmark: null, failures: 0, error: null, againSeconds: null };
const WITH_MLFLOW = { name: "cpu" as const, gpus: [], worker: null, logToMlflow: true };

describeOnEachDatabase("deliveries", (kind) => {
  it("have one sender at a time, miss no status, break off a send that hangs, and leave no row after their job", async () => {
    const storage = await freshStorage(kind);
    const database = await storage.open();
    onTestFinished(() => database.close().then(storage.dispose));
    const { deliveries, jobQueue, source } = database;
    const claim = (): Promise<ClaimedDelivery> => deliveries.claim(["tensorboard"]) as Promise<ClaimedDelivery>;
    const { id } = await addJob(database, (await addDataset(database, "g")).id);
    expect(await claim()).toBeUndefined();
    expect((await deliveries.backlog()).jobs).toEqual([{ status: "queued", count: 1 }]);

    await jobQueue.claim(undefined, WITH_MLFLOW);
    const turns = (await Promise.all(Array.from({ length: 8 }, claim))).filter(Boolean);
    expect(turns).toHaveLength(1);
    await source.query("UPDATE deliveries SET lease_until = now() - interval '1 second' WHERE turn > 0");
    const successor = await claim();
    await deliveries.settle(turns[0], DONE);
    expect(await claim()).toBeUndefined();

    await jobQueue.succeed({ id, attempt: 1 }, RESULT);
    await deliveries.settle(successor, DONE);
    const last = await claim();
    expect(last).toMatchObject({ sentSeq: 2, notice: { job: { status: "succeeded" } }, job: { result: RESULT } });
    await deliveries.settle(last, DONE);
    expect(await claim()).toBeUndefined();

    const mute = await new Receiver(() => {}).start();
    onTestFinished(() => mute.close());
    const outlet = { ...mlflowIntegration(new MlflowClient(`http://${mute.host}`, {})), timeoutSeconds: 0.05 };
    const deliveryWorker = new DeliveryWorker(database, [{ ...outlet, retrySeconds: () => 600 }], silent);
    await deliveryWorker.start();
    const cutOff = {
      outlet: "mlflow",
      status: "pending",
      failures: 1,
      error: "It did not answer within 0.05 seconds.",
    };
    await eventually(async () => expect(await deliveries.list(id)).toContainEqual(expect.objectContaining(cutOff)));
    await deliveryWorker.stop();
    await source.query("UPDATE deliveries SET due_at = NULL WHERE outlet = 'mlflow'");

    await database.jobs.delete(PROJECT, id);
    const orphan = await claim();
    expect(orphan).toMatchObject({ job: null, finished: true });
    await deliveries.drop(orphan);
    await deliveries.drop((await deliveries.claim(["mlflow"])) as ClaimedDelivery);
    expect(await source.query("SELECT id FROM deliveries")).toEqual([]);
  });

  it("send MLflow every metric of a job that was deleted while MLflow was down, and then keep nothing", async () => {
    const storage = await freshStorage(kind);
    const database = await storage.open();
    const mlflow = await new Receiver((_, reply) => reply.writeHead(503).end()).start();
    const outlet = { ...mlflowIntegration(new MlflowClient(`http://${mlflow.host}`, {})), retrySeconds: () => 0.05 };
    const deliveryWorker = new DeliveryWorker(database, [outlet], silent);
    onTestFinished(async () => {
      await deliveryWorker.stop();
      mlflow.close();
      await database.close().then(storage.dispose);
    });
    const { jobQueue, source } = database;
    const dataset = await addDataset(database, "g");
    const { id } = await addJob(database, dataset.id);
    await jobQueue.claim(undefined, WITH_MLFLOW);
    const time = new Date().toISOString();
    const events = countFromOne(250).map((step) => ({
      time,
      type: "step" as const,
      step,
      metrics: { train_loss: step },
    }));
    await jobQueue.record({ id, attempt: 1 }, { afterSeq: 2, events });
    await jobQueue.succeed({ id, attempt: 1 }, RESULT);
    await deliveryWorker.start();
    await eventually(() => expect(mlflow.received).not.toEqual([]));
    await database.jobs.delete(PROJECT, id);

    const answer = JSON.stringify({ run: { info: { run_id: "r" } }, experiment: { experiment_id: "1" } });
    mlflow.answer = (_, reply) => reply.end(answer);
    const left = "SELECT id FROM deliveries WHERE outlet = 'mlflow' UNION SELECT delivery_id FROM deleted_job_events";
    await eventually(async () => expect(await source.query(left)).toEqual([]));
    const bodies = mlflow.received.map(({ body }) => JSON.parse(body || "{}"));
    const losses = bodies.flatMap(({ metrics = [] }) => metrics).filter(({ key }) => key === "train_loss");
    expect(losses.map(({ value }) => value)).toEqual(countFromOne(250));
    expect(bodies.at(-1)).toMatchObject({ run_id: "r", status: "FINISHED" });

    const unlogged = await addJob(database, dataset.id);
    await jobQueue.claim(undefined, { ...WITH_MLFLOW, logToMlflow: false });
    await jobQueue.succeed({ id: unlogged.id, attempt: 1 }, RESULT);
    await database.jobs.delete(PROJECT, unlogged.id);
    expect(await source.query(left)).toEqual([]);
  });
});
