import fs from "node:fs/promises";
import path from "node:path";
import type { FastifyRequest } from "fastify";
import Type from "#typebox";
import { heritageOf } from "../../datasets/base/base.js";
import type { PreviewSource } from "../../datasets/upload/preview.js";
import { newId } from "../../db/ids.js";
import { currentDataset } from "../../jobs/submission/ready-dataset.js";
import { remove } from "../../jobs/upkeep/data-folder.js";
import { Preview } from "../../spec/preview.js";
import { Problem } from "../../spec/problem.js";
import { Closed } from "../../spec/schema.js";
import { assertNotRevoked } from "../access.js";
import { describedBody } from "../described-body.js";
import { whenClientLeaves } from "../long-reply.js";
import { abandonParts, refuse } from "../multipart.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { readParts, UploadForm } from "../upload.js";

const MOST_BYTES = 64 * 2 ** 20;

const PreviewForm = Closed(
  {
    files: Type.Optional(
      Type.String({ format: "binary", description: "A file whose part is to be guessed. The part may be repeated" }),
    ),
    ...UploadForm.properties,
  },
  { description: "An upload's parts, typed ones included, and `files`. A text file may be cut after any line" },
);

async function receive(services: Services, request: FastifyRequest, folder: string): Promise<PreviewSource> {
  if (!request.isMultipart()) {
    throw new Problem(415, "unsupported-media-type", "A preview takes a form of files. With curl: -F files=@FILE");
  }
  await fs.mkdir(folder, { recursive: true });
  const mostBytes = Math.min(MOST_BYTES, request.server.limits.uploadBytes);
  const rules = { what: "A preview", parts: Object.keys(PreviewForm.properties), mostBytes };
  const { source, base } = await readParts(request, folder, rules).catch((error) => abandonParts(request, error));
  if (source.files.length === 0)
    throw refuse("missing-field", "files", 'The preview has no file. Send some as "files".');
  await assertNotRevoked(services, request);
  const files = source.files.map((file) => ({
    name: file.name,
    path: path.join(folder, file.path),
    part: file.part === "files" ? undefined : file.part,
  }));
  if (!base) return { files, options: source.options };
  const { source: origin, report } = await currentDataset(services.database, request.project, base);
  return { files, options: source.options, base: { report, options: heritageOf(origin, report).options } };
}

export function previewRoutes(app: App, services: Services): void {
  app.post(
    "/v1/previews",
    {
      config: describedBody({ content: { "multipart/form-data": { schema: PreviewForm } } }),
      schema: {
        tags: ["datasets"],
        operationId: "previewDataset",
        summary: "See each file's first rows, and the part, roles and types that an upload would give it",
        description:
          "It stores nothing, and takes at most 64 MiB. The import reads all rows, and may decide otherwise.",
        response: { 200: Preview, ...PROBLEMS },
      },
    },
    async (request, reply) => {
      const { data, previewer } = services;
      // It lies among the uploads, so that a sweep removes what a killed server leaves.
      const id = newId("ds");
      data.arriving.add(id);
      try {
        const source = await receive(services, request, data.upload(id));
        return await previewer.preview({ source, scratchFolder: data.upload(id) }, whenClientLeaves(reply));
      } finally {
        await remove(data.upload(id)).finally(() => data.arriving.delete(id));
      }
    },
  );
}
