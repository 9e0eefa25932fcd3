// A server that stops with its command must first tell TensorBoard, MLflow and the webhook how the job ended.
import { setTimeout as pause } from "node:timers/promises";
import type { Client, Job, Page } from "../client/index.js";
import type { Delivery, IntegrationName } from "../spec/delivery.js";
import { note } from "./terminal.js";

const WAIT_MS = 30_000;
const POLL_MS = 50;

/** Waits until each of `integrations` has the job or has failed once, and says which do not have it. */
export async function awaitDeliveries(
  client: Client,
  { id }: Job,
  integrations: IntegrationName[],
  signal?: AbortSignal,
): Promise<void> {
  if (integrations.length === 0) return;
  const deadline = Date.now() + WAIT_MS;
  for (;;) {
    const { items } = await client.request<Page<Delivery>>("GET", `/v1/jobs/${id}/deliveries`);
    const pending = items.filter(({ outlet, status }) => status === "pending" && integrations.includes(outlet));
    if (pending.every(({ failures }) => failures > 0) || Date.now() > deadline || signal?.aborted) {
      for (const { outlet, error } of pending) {
        note(`The delivery to ${outlet} is unfinished. ${error ?? "It is slow."} "nodewise watch ${id}" tries again.`);
      }
      return;
    }
    await pause(POLL_MS);
  }
}
