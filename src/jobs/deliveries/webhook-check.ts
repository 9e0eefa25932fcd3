import { webhookRefusal } from "../../integrations/webhook-hosts.js";
import { Problem } from "../../spec/problem.js";

/** Refuses a job whose webhook would never be sent. */
export function checkWebhook(place: { webhookHosts?: string[] }, webhook: string | undefined): void {
  const refusal = webhook !== undefined && webhookRefusal(place.webhookHosts ?? [], webhook);
  if (refusal) throw new Problem(422, "webhook-not-allowed", refusal);
}
