"""Scores a graph with an exported GraphSAGE model, using only safetensors and plain PyTorch.

Usage: safetensors_sage.py MODEL NODES_CSV EDGES_CSV COPY. Prints {id: {class: probability}}, and saves the model again as COPY.
"""

import csv
import json
import sys

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

model_file, nodes_file, edges_file, copy_file = sys.argv[1:]
tensors = load_file(model_file)
with safe_open(model_file, "pt") as opened:
    metadata = opened.metadata()
spec, head, inputs = (json.loads(metadata[f"nodewise.{key}"]) for key in ("spec", "head", "input"))

with open(nodes_file) as nodes_text, open(edges_file) as edges_text:
    nodes, edges = list(csv.DictReader(nodes_text)), list(csv.DictReader(edges_text))
row_of = {node["id"]: row for row, node in enumerate(nodes)}
src, dst = (torch.tensor([row_of[edge[end]] for edge in edges]) for end in ("src", "dst"))
degree = torch.bincount(dst, minlength=len(nodes)).clamp(min=1).unsqueeze(1)

h = torch.tensor([[float(node[column["name"]]) for column in inputs["node"]["columns"]] for node in nodes])
h = (h - tensors["nodewise.input.node.shift"]) * tensors["nodewise.input.node.scale"]
for n in range(spec["model"]["layers"]):
    h = h.relu() if n > 0 else h
    mean = torch.zeros_like(h).index_add_(0, dst, h[src]) / degree
    own = torch.nn.functional.linear(h, tensors[f"layers.{n}.fc_self.weight"], tensors[f"layers.{n}.fc_self.bias"])
    h = own + torch.nn.functional.linear(mean, tensors[f"layers.{n}.fc_neigh.weight"])

save_file(tensors, copy_file, metadata)
rows = h.softmax(1).tolist()
print(json.dumps({node["id"]: dict(zip(head["names"], row)) for node, row in zip(nodes, rows)}))
