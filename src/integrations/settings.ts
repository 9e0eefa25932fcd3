/** Where metrics and news of jobs may be sent. */
export interface IntegrationSettings {
  mlflowUri?: string;
  /** Each is a host name or address, with a port if only that one is allowed. */
  webhookHosts?: string[];
  webhookSecret?: string;
}
