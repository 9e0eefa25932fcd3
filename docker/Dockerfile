# From the repository's root: docker build -f docker/Dockerfile -t nodewise .
FROM node:22-bookworm-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --no-audit --no-fund
COPY . .
# The image has no compiler, so kernels that do not build must fail here, and not fall back to the js backend there.
RUN npx tsc \
 && node --input-type=module -e 'const { buildAddon } = await import("./dist/engine/native/build.js"); \
      const { reason } = await buildAddon(); if (reason) throw new Error(reason);' \
 && npm prune --omit=dev --no-audit --no-fund

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/openapi.yaml /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
# The addon is found by a digest of its sources.
COPY --from=build /app/native native
COPY --from=build /app/build build
COPY --from=build /app/dist dist
RUN install -d -o node -g node /data
# This HOST needs NODEWISE_ADMIN_KEY, which the image leaves to whoever runs it.
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8080 NODEWISE_DATA_DIR=/data
USER node
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["node", "dist/cli/main.js"]
CMD ["serve"]
