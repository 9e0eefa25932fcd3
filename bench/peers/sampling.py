"""Time DGL's and GraphBolt's samplers alone; print one JSON line of seconds for each batch.

With --export, write the graph's arrays as nodewise stores them instead.
"""

import argparse
import json
import os
import time
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--arrays", type=Path, required=True, help="the folder of the exported arrays")
parser.add_argument("--export", type=Path, help="a graph written by make_graph.py")
parser.add_argument("--fanouts", type=lambda s: [int(f) for f in s.split(",")], default=[10, 10, 10])
parser.add_argument("--batch-size", type=int, default=1024)
parser.add_argument("--batches", type=int, default=10)
parser.add_argument("--threads", type=int, default=2)
ARGS = parser.parse_args()

# The thread pools read their settings when torch is first imported.
os.environ.update(OMP_NUM_THREADS=str(ARGS.threads), DGLBACKEND="pytorch")
warnings.filterwarnings("ignore")

import dgl
import dgl.graphbolt as gb
import numpy as np
import torch
from tuning import keep_freed_memory


def export(graph: Path) -> dict[str, int]:
    src, dst = np.load(graph / "edges/edges.npy")
    nodes = len(np.load(graph / "data/label.npy"))
    np.bincount(dst + 1, minlength=nodes + 1).cumsum().astype(np.float64).tofile(ARGS.arrays / "offsets")
    (np.sort(dst.astype(np.int64) * nodes + src) % nodes).astype(np.int32).tofile(ARGS.arrays / "sources")
    train = np.load(graph / "set/train-seeds.npy")
    train.astype(np.int32).tofile(ARGS.arrays / "train")
    return {"nodes": nodes, "edges": len(src), "train": len(train)}


def measure(inputs: Iterator[torch.Tensor]) -> dict[str, list[float]]:
    seconds, nodes, start = [], [], time.perf_counter()
    for ids in islice(inputs, ARGS.batches):
        seconds.append(time.perf_counter() - start)
        nodes.append(len(ids))
        start = time.perf_counter()
    return {"seconds": seconds, "nodes": nodes}


def race() -> dict[str, Any]:
    keep_freed_memory()
    indptr, indices, train = (
        torch.from_numpy(np.fromfile(ARGS.arrays / name, dtype)).int()
        for name, dtype in (("offsets", np.float64), ("sources", np.int32), ("train", np.int32))
    )
    graph = dgl.graph(("csc", (indptr, indices, indices.new_empty(0))), num_nodes=len(indptr) - 1).formats(["csc"])
    fused = gb.fused_csc_sampling_graph(indptr, indices)

    def classic(sampler: Any, graph: dgl.DGLGraph) -> Iterator[torch.Tensor]:
        while True:
            seeds = train[torch.randperm(len(train))[: ARGS.batch_size]]
            yield sampler.sample_blocks(graph, seeds.to(graph.idtype))[0]

    def graphbolt(method: str) -> Iterator[torch.Tensor]:
        items = gb.ItemSampler(gb.ItemSet(train, names="seeds"), ARGS.batch_size, shuffle=True, drop_last=True)
        pipe = getattr(items, method)(fused, ARGS.fanouts)
        while True:
            yield from (minibatch.input_nodes for minibatch in pipe)

    loading = dgl.dataloading
    runs = {
        "neighbor": {
            "DGL": classic(loading.NeighborSampler(ARGS.fanouts, fused=True), graph.long()),
            "GraphBolt": graphbolt("sample_neighbor"),
        },
        "LABOR-0": {
            "DGL": classic(loading.LaborSampler(ARGS.fanouts), graph),
            "GraphBolt": graphbolt("sample_layer_neighbor"),
        },
        "LABOR-1": {"DGL": classic(loading.LaborSampler(ARGS.fanouts, importance_sampling=1), graph)},
    }
    return {name: {peer: measure(run) for peer, run in peers.items()} for name, peers in runs.items()}


print(json.dumps(export(ARGS.export) if ARGS.export else race()))
