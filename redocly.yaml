# For "npm run openapi:lint". In the strict set, a warning is an error.
apis:
  nodewise:
    root: openapi.yaml
extends: [recommended-strict]
telemetry: off
