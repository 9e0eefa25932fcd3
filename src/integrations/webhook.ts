// https://www.standardwebhooks.com
import { createHmac } from "node:crypto";
import { proxiedFetch } from "../outbound/proxied-fetch.js";
import { type Integration, Undeliverable } from "./integration.js";
import { webhookRefusal } from "./webhook-hosts.js";

const PREFIX = "whsec_";
/** About a day in all. */
const RETRY_SECONDS = [1, 5, 30, 120, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600];

const sign = (secret: string, text: string): string =>
  createHmac("sha256", Buffer.from(secret.slice(PREFIX.length), "base64"))
    .update(text)
    .digest("base64");

/** A project that holds this can verify its own webhooks, and can neither forge nor be sent another's. */
export const projectSecret = (secret: string, project: string): string => PREFIX + sign(secret, `project:${project}`);

export function webhookIntegration(hosts: string[], secret: string): Integration {
  const fetch = proxiedFetch();
  return {
    name: "webhook",
    pageEvents: 0,
    concurrency: 16,
    timeoutSeconds: 15,
    retrySeconds: (failures) => RETRY_SECONDS[failures - 1],
    failsAsOne: false,

    async send({ id, notice: { time, webhook = "", job } }, signal) {
      const refusal = webhookRefusal(hosts, webhook);
      if (refusal) throw new Undeliverable(refusal);
      const body = JSON.stringify({ type: `job.${job.status}`, timestamp: time, data: job });
      const now = String(Math.floor(Date.now() / 1000));
      const keys = [projectSecret(secret, job.project), secret];
      const headers = {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": now,
        "webhook-signature": keys.map((key) => `v1,${sign(key, `${id}.${now}.${body}`)}`).join(" "),
      };
      const reply = await fetch(webhook, { method: "POST", headers, body, redirect: "manual", signal });
      await reply.body?.cancel();
      if (reply.ok) return null;
      const answered = `The receiver answered ${reply.status}.`;
      if (reply.status === 410) throw new Undeliverable(answered);
      throw new Error(reply.status < 400 ? `${answered} Redirects are not followed.` : answered);
    },
  };
}
