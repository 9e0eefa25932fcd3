import Type from "#typebox";

export const WebhookRequest = Type.String({
  maxLength: 2000,
  description: "A URL that is sent a signed POST when the job ends. Its host must be in NODEWISE_WEBHOOK_HOSTS",
});
