// Writes openapi.yaml from the routes' schemas. With --check, fails if the file is not what would be written.
import fs from "node:fs";
import { buildApp } from "../dist/api/app.js";

const file = new URL("../openapi.yaml", import.meta.url);
// No request is answered, so no service is needed.
const app = await buildApp({});
const contract = app.swagger({ yaml: true });
await app.close();

if (!process.argv.includes("--check")) fs.writeFileSync(file, contract);
else if (!fs.existsSync(file) || fs.readFileSync(file, "utf8") !== contract) {
  console.error('openapi.yaml does not match the routes. Run "npm run openapi" and commit the result.');
  process.exitCode = 1;
}
