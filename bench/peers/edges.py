"""Time DGL's and GraphBolt's edge sampling alone; print one JSON line of seconds for each batch.

Both draw by weight, add uniform negatives, and exclude the batch's edges and their reverses. Edges of weight zero are
taken out beforehand, as nodewise does, except in DGL's target relation, whose seeds must be edges of its graph.
"""

import argparse
import json
import os
import time
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("graph", type=Path, help="a graph written by make_typed_graph.py")
parser.add_argument("--relation", default="writes")
parser.add_argument("--settings", type=json.loads, required=True, help="[{fanouts, batchSize}, ...]")
parser.add_argument("--negatives", type=int, default=3)
parser.add_argument("--batches", type=int, default=10)
parser.add_argument("--threads", type=int, default=2)
parser.add_argument("--cpu-time", action="store_true")
ARGS = parser.parse_args()

# The thread pools read their settings when torch is first imported.
os.environ.update(OMP_NUM_THREADS=str(ARGS.threads), DGLBACKEND="pytorch")
warnings.filterwarnings("ignore")

import dgl
import dgl.graphbolt as gb
import numpy as np
import torch
from tuning import keep_freed_memory

GRAPH = json.loads((ARGS.graph / "graph.json").read_text())
TARGET = next((r["src"], r["name"], r["dst"]) for r in GRAPH["relations"] if r["name"] == ARGS.relation)
REVERSES = {r["name"]: r["reverse"] for r in GRAPH["relations"]}
Drawn = Iterator[tuple[dict[str, torch.Tensor], int]]  # a batch's input nodes, and its input layer's number of edges


def load(whole: str | None) -> dgl.DGLGraph:
    """A reverse lists its edges in its relation's order, as `reverse_types` needs. `whole` keeps its zero edges."""
    edges, weights = {}, {}
    for relation in GRAPH["relations"][::2]:
        src, name, dst, reverse = (relation[key] for key in ("src", "name", "dst", "reverse"))
        offsets, tails, own = (
            torch.from_numpy(np.fromfile(ARGS.graph / f"{name}.{part}", dtype))
            for part, dtype in (("offsets", np.float64), ("sources", np.int32), ("weights", np.float32))
        )
        kept = (own > 0) | (whole in (name, reverse))
        tails, heads = tails.long()[kept], torch.repeat_interleave(offsets.long().diff())[kept]
        edges[src, name, dst], edges[dst, reverse, src] = (tails, heads), (heads, tails)
        weights[src, name, dst] = weights[dst, reverse, src] = own[kept]
    graph = dgl.heterograph(edges, GRAPH["nodes"]).formats(["coo", "csc"])
    graph.edata["w"] = weights
    graph.create_formats_()
    return graph


def classic(graph: dgl.DGLGraph, fused: bool, fanouts: list[int], batch_size: int) -> Drawn:
    loading = dgl.dataloading
    sampler = loading.as_edge_prediction_sampler(
        loading.NeighborSampler(fanouts, prob="w", fused=fused),
        exclude="reverse_types",
        reverse_etypes=REVERSES,
        negative_sampler=loading.negative_sampler.Uniform(ARGS.negatives),
    )
    while True:
        for seeds in torch.randperm(graph.num_edges(TARGET), dtype=graph.idtype).split(batch_size)[:-1]:
            inputs, _, _, blocks = sampler.sample(graph, {TARGET: seeds})
            yield inputs, blocks[0].num_edges()


def graphbolt(graph: gb.FusedCSCSamplingGraph, pairs: torch.Tensor, fanouts: list[int], batch_size: int) -> Drawn:
    names = {r["name"]: ":".join((r["src"], r["name"], r["dst"])) for r in GRAPH["relations"]}
    seeds = gb.ItemSetDict({names[ARGS.relation]: gb.ItemSet(pairs, names="seeds")})
    mirrors = {names[ARGS.relation]: names[REVERSES[ARGS.relation]]}
    # A single number would be shared among all of a node's relations.
    each = [torch.full((len(names),), fanout) for fanout in fanouts]
    pipe = gb.ItemSampler(seeds, batch_size, shuffle=True, drop_last=True)
    pipe = pipe.sample_uniform_negative(graph, ARGS.negatives).sample_neighbor(graph, each, prob_name="w")
    pipe = pipe.transform(partial(gb.exclude_seed_edges, include_reverse_edges=True, reverse_etypes_mapping=mirrors))
    while True:
        for batch in pipe:
            yield batch.input_nodes, sum(len(csc.indices) for csc in batch.sampled_subgraphs[0].sampled_csc.values())


def fuse(graph: dgl.DGLGraph) -> gb.FusedCSCSamplingGraph:
    fused = gb.from_dglgraph(graph)
    weights = dgl.to_homogeneous(graph, edata=["w"])
    fused.edge_attributes = {"w": weights.edata["w"][weights.adj_tensors("csc")[2].long()]}
    fused.node_type_offset = fused.node_type_offset.to(graph.idtype)
    fused.type_per_edge = fused.type_per_edge.to(torch.uint8)
    return fused


def measure(batches: Drawn) -> dict[str, list[float]]:
    clock = time.process_time if ARGS.cpu_time else time.perf_counter
    seconds, nodes, edges, start = [], [], [], clock()
    for inputs, count in islice(batches, ARGS.batches):
        seconds.append(clock() - start)
        nodes.append(sum(map(len, inputs.values())))
        edges.append(count)
        start = clock()
    return {"seconds": seconds, "nodes": nodes, "edges": edges}


def race() -> list[dict[str, Any]]:
    keep_freed_memory()
    graph, drawable = load(ARGS.relation), load(None)
    pairs = torch.stack(graph.edges(etype=TARGET), dim=1)
    forms = {
        "DGL, fused": partial(classic, graph, True),
        "DGL, int64": partial(classic, graph, False),
        "DGL, int32": partial(classic, graph.int(), False),
        "GraphBolt, int64": partial(graphbolt, fuse(drawable), pairs),
        "GraphBolt, int32": partial(graphbolt, fuse(drawable.int()), pairs.int()),
    }
    return [
        {name: measure(form(setting["fanouts"], setting["batchSize"])) for name, form in forms.items()}
        for setting in ARGS.settings
    ]


print(json.dumps(race()))
