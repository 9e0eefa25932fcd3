import type { Model } from "../../../spec/model-reply.js";

/** By name and version, which say more in a command than an id does. */
export const modelPath = ({ name, version }: Model): string => `/v1/models/${encodeURIComponent(name)}@${version}`;
