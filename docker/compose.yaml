# Set NODEWISE_ADMIN_KEY and POSTGRES_PASSWORD, then: docker compose -f docker/compose.yaml up --build
# Keep the password: Postgres takes it when its volume is first made.
# On a GPU, name the service, so that it runs in place of `nodewise`: … --profile cuda up --build cuda
name: nodewise

services:
  nodewise: &server
    build: &build
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      DATABASE_URL: postgres://nodewise:${POSTGRES_PASSWORD:?letters and digits only, since it goes into a URL}@postgres/nodewise
      NODEWISE_ADMIN_KEY: ${NODEWISE_ADMIN_KEY:?at least 16 characters}
      # Passed on when they are set.
      NODEWISE_ALLOWED_ORIGINS:
      NODEWISE_RATE_LIMIT:
      NODEWISE_PROJECT_JOBS:
      NODEWISE_LOG_LEVEL:
      NODEWISE_WEBHOOK_HOSTS:
      NODEWISE_WEBHOOK_SECRET:
      MLFLOW_TRACKING_URI:
      MLFLOW_TRACKING_USERNAME:
      MLFLOW_TRACKING_PASSWORD:
      MLFLOW_TRACKING_TOKEN:
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy
    init: true
    restart: unless-stopped
    # A running job has 10 s to save its checkpoint.
    stop_grace_period: 30s

  cuda:
    <<: *server
    profiles: [cuda]
    build:
      <<: *build
      target: cuda
    deploy: &gpus
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]

  tensorflow:
    <<: *server
    profiles: [tensorflow]
    build:
      <<: *build
      target: tensorflow
    deploy: *gpus

  # None by default: … up --scale worker=3
  worker:
    <<: *server
    command: [worker]
    ports: []
    healthcheck:
      disable: true
    deploy:
      replicas: 0

  postgres:
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: nodewise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that initialises the volume answers on the socket before the real one is up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=nodewise]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  postgres:
