import Type from "typebox";

export const WebhookRequest = Type.String({ maxLength: 2000, description: "A URL to tell when the job has ended" });
