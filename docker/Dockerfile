# From the repository's root: docker build -f docker/Dockerfile -t nodewise .
# One container, on the embedded database:
#   docker run --init --stop-timeout 30 -p 127.0.0.1:8080:8080 -v nodewise:/data -e NODEWISE_ADMIN_KEY nodewise
# A GPU image also needs --gpus all, the NVIDIA Container Toolkit and, for the cuda target, a driver for CUDA 13.
# Add --target cuda or --target tensorflow for a GPU image. They take only CUDA's files from NVIDIA's images.
FROM nvidia/cuda:13.0.0-devel-ubuntu22.04 AS cuda-toolkit
# The versions that tfjs-node-gpu 4.22's libtensorflow, 2.9.1, was built for: CUDA 11.2 and cuDNN 8.1.
FROM nvidia/cuda:11.2.2-cudnn8-runtime-ubuntu20.04 AS tensorflow-libraries

FROM node:22-bookworm-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends g++ mpich libmpich-dev && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The image has no compiler, so kernels that do not build must fail here, and not fall back to the js backend there.
RUN npm run prepare \
 && node scripts/build-addons.mjs cpu mpi \
 && mv build/nodewise-mpi-*.node build/nodewise-mpi.node \
 && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM build AS build-cuda
COPY --from=cuda-toolkit /usr/local/cuda-13.0 /usr/local/cuda
RUN node scripts/build-addons.mjs cuda

FROM build AS build-tensorflow
# For node-gyp, which compiles the binding when there is none to download.
RUN apt-get update && apt-get install -y --no-install-recommends make python3 && rm -rf /var/lib/apt/lists/*
RUN scripts/install-tensorflow.sh --gpu \
 && node --input-type=module -e 'const { probeTensorflow } = await import("./dist/engine/tensor/tensorflow/load.js"); \
      await probeTensorflow();'

FROM node:22-bookworm-slim AS runtime
RUN apt-get update && apt-get install -y --no-install-recommends libmetis5 mpich && rm -rf /var/lib/apt/lists/*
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
ENV NODEWISE_MPI_ADDON=/app/build/nodewise-mpi.node
# The user `node`, by number: Kubernetes cannot tell from a name that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["node", "dist/cli/main.js"]
CMD ["serve"]

# The container runtime mounts the driver.
FROM runtime AS gpu-runtime
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/cuda/lib64

FROM gpu-runtime AS cuda
COPY --from=cuda-toolkit /usr/local/cuda-13.0/lib64/libcublas.so.13 /usr/local/cuda-13.0/lib64/libcublasLt.so.13 /usr/local/cuda/lib64/
COPY --from=build-cuda /app/build build

FROM gpu-runtime AS tensorflow
COPY --from=tensorflow-libraries /usr/local/cuda-11.2/targets/x86_64-linux/lib /usr/local/cuda/lib64
COPY --from=tensorflow-libraries /usr/lib/x86_64-linux-gnu/libcudnn*.so.8 /usr/local/cuda/lib64/
COPY --from=build-tensorflow /app/.tensorflow .tensorflow

# Last, so that it is the default.
FROM runtime AS cpu
