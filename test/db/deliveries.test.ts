import { expect, it, onTestFinished } from "vitest";
import type { Turn } from "../../src/db/delivery-queue.js";
import { mlflowOutlet } from "../../src/integrations/mlflow.js";
import { MlflowClient } from "../../src/integrations/mlflow-client.js";
import { Courier } from "../../src/jobs/courier.js";
import { eventually, Receiver } from "../integrations/receiver.js";
import { describeOnEachDatabase, freshStorage, silent } from "./databases.js";
import { addDataset, addJob, PROJECT, RESULT } from "./rows.js";

const DONE = { sentSeq: 2, bookmark: null, failures: 0, error: null, againSeconds: null };

describeOnEachDatabase("deliveries", (kind) => {
  it("have one sender at a time, miss no status, break off a send that hangs, and leave no row after their job", async () => {
    const storage = await freshStorage(kind);
    const database = await storage.open();
    onTestFinished(() => database.close().then(storage.dispose));
    const { deliveries, jobQueue, source } = database;
    const claim = (): Promise<Turn> => deliveries.claim(["tensorboard"]) as Promise<Turn>;
    const { id } = await addJob(database, (await addDataset(database, "g")).id);
    expect(await claim()).toBeUndefined();
    expect((await deliveries.backlog()).jobs).toEqual([{ status: "queued", count: 1 }]);

    await jobQueue.claim();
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
    const outlet = { ...mlflowOutlet(new MlflowClient(`http://${mute.host}`, {})), limitSeconds: 0.05 };
    const courier = new Courier(database, [{ ...outlet, retrySeconds: () => 600 }], silent);
    await courier.start();
    const cutOff = {
      outlet: "mlflow",
      status: "pending",
      failures: 1,
      error: "It did not answer within 0.05 seconds.",
    };
    await eventually(async () => expect(await deliveries.list(id)).toContainEqual(expect.objectContaining(cutOff)));
    await courier.stop();

    await database.jobs.delete(PROJECT, id);
    const orphan = await claim();
    expect(orphan).toMatchObject({ job: null, finished: true });
    await deliveries.drop(orphan);
    expect(await source.query("SELECT id FROM deliveries")).toEqual([]);
  });
});
