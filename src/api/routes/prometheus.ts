import type { App, Services } from "../services.js";

export function prometheusRoute(_app: App, _services: Services): void {}
