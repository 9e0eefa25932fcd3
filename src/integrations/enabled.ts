import type { Integration } from "./integration.js";
import { mlflowIntegration } from "./mlflow.js";
import { MlflowClient } from "./mlflow-client.js";
import type { IntegrationSettings } from "./settings.js";
import { tensorboardIntegration } from "./tensorboard.js";
import { webhookIntegration } from "./webhook.js";

/** The integrations that this process has settings for. It leaves the others' deliveries to a process that is. */
export function enabledIntegrations(
  settings: IntegrationSettings,
  logdir: string,
  env: NodeJS.ProcessEnv,
): Integration[] {
  const { mlflowUri, webhookHosts = [], webhookSecret } = settings;
  const integrations: Integration[] = [tensorboardIntegration(logdir)];
  if (mlflowUri) integrations.push(mlflowIntegration(new MlflowClient(mlflowUri, env)));
  if (webhookSecret && webhookHosts.length > 0) integrations.push(webhookIntegration(webhookHosts, webhookSecret));
  return integrations;
}
