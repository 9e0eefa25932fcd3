import type { App, Services } from "../services.js";

export function inferenceProtocolRoutes(_app: App, _services: Services): void {}
