openapi.yaml:
  # A WebSocket's success is 101.
  operation-2xx-response:
    - "#/paths/~1v1~1jobs~1{id}~1stream/get/responses"
