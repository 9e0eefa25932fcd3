"""Time pyg-lib's temporal neighbour sampler alone; print one JSON line of each batch's seconds, nodes and edges."""

import argparse
import json
import os
import time
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--arrays", type=Path, required=True, help="the graph, by destination and time, and the seeds")
parser.add_argument("--fanouts", type=lambda s: [int(f) for f in s.split(",")], required=True)
parser.add_argument("--batch-size", type=int, required=True)
parser.add_argument("--threads", type=int, required=True)
ARGS = parser.parse_args()

# The thread pools read their settings when torch is first imported.
os.environ.update(OMP_NUM_THREADS=str(ARGS.threads))

import numpy as np
import pyg_lib  # noqa: F401 (it registers the op)
import torch
from torch import Tensor
from tuning import keep_freed_memory


def read(name: str, dtype: type) -> Tensor:
    return torch.from_numpy(np.fromfile(ARGS.arrays / name, dtype))


def measure(strategy: str, indices: list[Tensor], times: Tensor, seed_times: Tensor) -> list[dict[str, float]]:
    """The bare op on a sorted CSC: no loader, no features and no edge ids."""
    offsets, sources, seeds = indices
    batches = []
    for nodes, at in zip(seeds.split(ARGS.batch_size), seed_times.split(ARGS.batch_size)):
        used = time.process_time()
        start = time.perf_counter()
        row, _, sampled, *_ = torch.ops.pyg.neighbor_sample(
            offsets, sources, nodes, ARGS.fanouts, edge_time=times, seed_time=at,
            csc=True, disjoint=True, temporal_strategy=strategy, return_edge_id=False,
        )
        seconds = time.perf_counter() - start
        batches.append({"seconds": seconds, "cpu": time.process_time() - used, "nodes": len(sampled), "edges": len(row)})
    return batches


def race() -> dict[str, dict[str, list[dict[str, float]]]]:
    keep_freed_memory()
    narrow = [read(name, np.int32) for name in ("offsets", "sources", "seeds")]
    widths = {"int32": narrow, "int64": [indices.long() for indices in narrow]}
    times, seed_times = (read(name, np.float64).long() for name in ("times", "seedTimes"))
    return {
        strategy: {f"PyG, {width}": measure(strategy, indices, times, seed_times) for width, indices in widths.items()}
        for strategy in ("last", "uniform")
    }


print(json.dumps(race()))
