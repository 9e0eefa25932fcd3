// Swagger UI at /docs, under the dashboard's bar in place of its own.
import swaggerUi from "@fastify/swagger-ui";
import type { App } from "./services.js";

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="#2461cf" aria-hidden="true">
<path d="M5 18 11 5l8 10z" fill="none" stroke="#2461cf" stroke-width="1.5"/>
<circle cx="5" cy="18" r="3"/><circle cx="11" cy="5" r="3"/><circle cx="19" cy="15" r="3"/></svg>`;

const BAR = `<header class="bar">${LOGO}<b>nodewise API</b><a>Back to the dashboard</a></header>`;

/** It is served from docs/static/theme/, so the link holds under a proxy's prefix too. */
const SCRIPT = `document.body.insertAdjacentHTML("afterbegin", ${JSON.stringify(BAR)});
document.querySelector(".bar a").href = new URL("../../..", document.currentScript.src);`;

const STYLE = `.bar {
  display: flex; align-items: center; gap: 8px; padding: 12px max(20px, 50% - 710px);
  border-bottom: 1px solid #e3e6eb; background: #fff; color: #1a2230; font: 14px / 1.5 system-ui, sans-serif;
}
.bar svg { width: 22px; }
.bar b { flex: 1; font-size: 16px; }
.bar a { color: #2461cf; }`;

export async function serveSwaggerPage(app: App): Promise<void> {
  await app.register(swaggerUi, {
    routePrefix: "/docs",
    uiConfig: { layout: "BaseLayout" },
    logo: { type: "image/svg+xml", content: LOGO },
    theme: {
      title: "nodewise API",
      favicon: [{ filename: "logo.svg", rel: "icon", sizes: "any", type: "image/svg+xml", content: LOGO }],
      js: [{ filename: "bar.js", content: SCRIPT }],
      css: [{ filename: "bar.css", content: STYLE }],
    },
  });
}
