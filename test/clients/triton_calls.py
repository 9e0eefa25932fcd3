"""Calls the server with tritonclient, and prints what it saw as JSON. Usage: triton_calls.py HOST:PORT/oip KEY"""
import json
import sys

import numpy as np
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

client = triton.InferenceServerClient(sys.argv[1])
headers = {"Authorization": f"Bearer {sys.argv[2]}"}
IDS = ["2", "é", "0"]


def infer(model, ids=IDS, name="nodes", dtype=object, binary=True, outputs=(), **options):
    array = np.array(ids, dtype=dtype)
    tensor = triton.InferInput(name, list(array.shape), np_to_triton_dtype(array.dtype))
    tensor.set_data_from_numpy(array, binary_data=binary)
    wanted = [triton.InferRequestedOutput(output, binary_data=binary) for output in outputs]
    try:
        result = client.infer(model, [tensor], outputs=wanted, **{"headers": dict(headers), **options})
    except InferenceServerException as error:
        return {"status": error.status(), "message": error.message()}
    reply = result.get_response()
    seen = {output["name"]: result.as_numpy(output["name"]).tolist() for output in reply["outputs"]}
    return {**seen, **({"id": reply["id"]} if "id" in reply else {})}


seen = {
    "healthy": [client.is_server_live(), client.is_server_ready()],
    "ready": [client.is_model_ready("classes", version, headers=headers) for version in ["", "1", "2"]],
    "server": client.get_server_metadata(headers=headers),
    "metadata": client.get_model_metadata("classes", "1", headers=headers),
    "alike": {
        "binary": infer("classes"),
        "json": infer("classes", binary=False, outputs=["label", "probabilities"]),
        "column": infer("classes", [[one] for one in IDS], model_version="1", priority=1, timeout=10**6),
        "gzip": infer("classes", request_compression_algorithm="gzip", response_compression_algorithm="gzip"),
        "deflate": infer("classes", request_compression_algorithm="deflate"),
    },
    "integers": infer("classes", [2, 0], dtype=np.int64, outputs=["label"], request_id="r1"),
    "partial": infer("classes", ["0", "ghost"], outputs=["label", "error"]),
    "unknown": infer("classes", ["ghost"]),
    "keyless": infer("classes", headers={}),
    "values": infer("values", outputs=["values", "classes", "embedding"]),
    "top": infer("links", parameters={"topK": 4}),
    "pairs": infer("links", [["0", "é"], ["2", "5"]], name="pairs"),
}
print(json.dumps(seen, default=bytes.decode))
