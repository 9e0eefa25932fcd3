"""Time GraphSAGE epochs in the chosen forms that PyG can take here; print one JSON line.

The one argument is gpu.mjs's setting, as JSON. Features stay on the device, and each layer is
trimmed to the bipartite graph that the next one needs.
"""

import json
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace

warnings.filterwarnings("ignore")

import numpy as np
import torch
import torch.nn.functional as F
import torch_geometric as pyg
from torch import Tensor, nn

ARGS = SimpleNamespace(**json.loads(sys.argv[1]))
DEVICE = torch.device(ARGS.device)
TRAIN_CODE = 1

# Global ids; local sources and destinations, by destination; the nodes and the edges that each hop added.
Batch = tuple[Tensor, Tensor, list[int] | None, list[int] | None]
Epoch = Callable[[], Iterator[Batch]]


def read_dataset() -> SimpleNamespace:
    folder = Path(ARGS.datasetFolder)
    manifest = json.loads((folder / "manifest.json").read_text())
    nodes, edges = manifest["nodeTypes"][0], manifest["relations"][0]

    def read(array: dict, dtype: type) -> Tensor:
        return torch.from_numpy(np.fromfile(folder / array["file"], dtype)).to(DEVICE)

    return SimpleNamespace(
        features=read(nodes["numbers"][0]["matrix"]["values"], np.float32).view(nodes["count"], -1),
        labels=read(nodes["categories"][0]["codes"], np.int32).long(),
        train=(read(nodes["split"], np.uint8) == TRAIN_CODE).nonzero().view(-1),
        offsets=read(edges["offsets"], np.float64).long(),
        sources=read(edges["sources"], np.int32).long(),
    )


def torch_sampler(graph: SimpleNamespace) -> Epoch:
    """NeighborLoader's batches, drawn on the device: a hop expands only the nodes that the last one added.

    A node takes one neighbour from each of `fanout` equal parts of its list. They are distinct,
    and cost fewer kernels than a uniform subset would, which favours PyG.
    """
    degrees, local = graph.offsets.diff(), torch.full_like(graph.labels, -1)
    parts = [torch.arange(fanout + 1, device=DEVICE) for fanout in reversed(ARGS.fanouts)]

    def sample(seeds: Tensor) -> Batch:
        found, edges, count = [seeds], [], len(seeds)
        local[seeds] = torch.arange(count, device=DEVICE)
        for part in parts:
            frontier = found[-1]
            cuts = degrees[frontier, None] * part // (len(part) - 1)
            widths = cuts.diff()
            picks = graph.offsets[frontier, None] + cuts[:, :-1]
            picks += (torch.rand(widths.shape, device=DEVICE) * widths).long()
            rows, columns = widths.nonzero(as_tuple=True)
            sources = graph.sources[picks[rows, columns]]
            new = sources[local[sources] < 0].unique()
            local[new] = torch.arange(count, count + len(new), device=DEVICE)
            edges.append(torch.stack([local[sources], rows + (count - len(frontier))]))
            found.append(new)
            count += len(new)
        ids = torch.cat(found)
        local.index_fill_(0, ids, -1)
        return ids, torch.cat(edges, 1), [len(own) for own in found], [own.size(1) for own in edges]

    def epoch() -> Iterator[Batch]:
        order = graph.train[torch.randperm(len(graph.train), device=DEVICE)]
        return map(sample, order.split(ARGS.batchSize)[: len(order) // ARGS.batchSize])

    return epoch


def neighbor_loader(graph: SimpleNamespace) -> Epoch:
    """It samples on the CPU, so it gets workers."""
    edge_index = torch.stack([graph.sources, torch.repeat_interleave(graph.offsets.diff())]).cpu()
    loader = pyg.loader.NeighborLoader(
        pyg.data.Data(edge_index=edge_index, num_nodes=len(graph.labels)),
        ARGS.fanouts[::-1],
        input_nodes=graph.train.cpu(),
        is_sorted=True,
        batch_size=ARGS.batchSize,
        shuffle=True,
        drop_last=True,
        num_workers=max(1, min(12, os.cpu_count() - 2)),
        persistent_workers=True,
    )

    def epoch() -> Iterator[Batch]:
        for batch in loader:
            sizes = batch.get("num_sampled_nodes"), batch.get("num_sampled_edges")
            yield batch.n_id.to(DEVICE), batch.edge_index.to(DEVICE), *sizes

    return epoch


def layers_of(batch: Batch, sparse: bool) -> Iterator[tuple[Tensor, int]]:
    """Each layer's edges and its number of destinations, input layer first."""
    ids, edge_index, nodes, edges = batch
    for hops in range(len(ARGS.fanouts), 0, -1):
        if not nodes:  # torch-sparse does not count the hops, so nothing can be trimmed
            yield edge_index, len(ids)
            continue
        own, shape = edge_index[:, : sum(edges[:hops])], (sum(nodes[:hops]), sum(nodes[: hops + 1]))
        if sparse:
            offsets = pyg.index.index2ptr(own[1], shape[0])
            own = torch.sparse_csr_tensor(offsets, own[0], torch.ones(own.size(1), device=DEVICE), shape)
        yield own, shape[0]


def train(graph: SimpleNamespace, epoch: Epoch, sparse: bool) -> dict:
    torch.manual_seed(0)
    widths = [graph.features.size(1)] + [ARGS.hidden] * (len(ARGS.fanouts) - 1) + [int(graph.labels.max()) + 1]
    convs = nn.ModuleList(pyg.nn.SAGEConv(a, b) for a, b in zip(widths, widths[1:])).to(DEVICE)
    optimizer = torch.optim.Adam(convs.parameters(), lr=ARGS.learningRate, fused=True)
    seconds, losses, inputs = [], [], []
    for _ in range(ARGS.epochs):
        began, own = time.perf_counter(), []
        for batch in epoch():
            ids = batch[0]
            x = graph.features.index_select(0, ids)
            for conv, (edges, destinations) in zip(convs, layers_of(batch, sparse)):
                x = conv((x, x[:destinations]), edges)
                if conv is not convs[-1]:
                    x = F.dropout(x.relu_(), 0.5)
            loss = F.cross_entropy(x[: ARGS.batchSize], graph.labels[ids[: ARGS.batchSize]])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            own.append(loss.detach())
            inputs.append(len(ids))
        mean = torch.stack(own).mean().item()  # waits for the device
        seconds.append(time.perf_counter() - began)
        losses.append(mean if np.isfinite(mean) else None)
    return {"seconds": seconds, "losses": losses, "inputs": sum(inputs) / len(inputs)}


def main() -> None:
    torch.set_float32_matmul_precision(ARGS.precision)
    graph = read_dataset()
    forms = {
        "pyg-edges": (f"torch sampler on {DEVICE}, edge lists", torch_sampler, False),
        "pyg-csr": (f"torch sampler on {DEVICE}, CSR", torch_sampler, True),
    }
    has_loader = pyg.typing.WITH_PYG_LIB or pyg.typing.WITH_TORCH_SPARSE
    if has_loader:
        forms["pyg-loader"] = ("NeighborLoader", neighbor_loader, False)
    results = []
    for title, sampler, sparse in [form for name, form in forms.items() if name in ARGS.forms]:
        try:
            results.append({"title": title, **train(graph, sampler(graph), sparse)})
        except Exception as error:  # the other forms still give a comparison
            results.append({"title": title, "error": repr(error)})
    versions = f"PyG {pyg.__version__} on PyTorch {torch.__version__}."
    if "pyg-loader" in ARGS.forms and not has_loader:
        versions += " NeighborLoader did not run: it needs pyg-lib or torch-sparse."
    print(json.dumps({"versions": versions, "forms": results}))


if __name__ == "__main__":
    main()
