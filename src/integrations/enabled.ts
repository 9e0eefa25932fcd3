import type { Outlet } from "./integration.js";
import { mlflowOutlet } from "./mlflow.js";
import { MlflowClient } from "./mlflow-client.js";
import type { IntegrationSettings } from "./settings.js";
import { tensorboardOutlet } from "./tensorboard.js";
import { webhookOutlet } from "./webhook.js";

/** Those that this process is set up for. It leaves the others' deliveries to a process that is. */
export function outletsFor(settings: IntegrationSettings, logdir: string, env: NodeJS.ProcessEnv): Outlet[] {
  const { mlflowUri, webhookHosts = [], webhookSecret } = settings;
  const outlets: Outlet[] = [tensorboardOutlet(logdir)];
  if (mlflowUri) outlets.push(mlflowOutlet(new MlflowClient(mlflowUri, env)));
  if (webhookSecret && webhookHosts.length > 0) outlets.push(webhookOutlet(webhookHosts, webhookSecret));
  return outlets;
}
