"""Generate a seeded graph with ogbn-mag's node types and relations, and power-law degrees.

Each relation and its reverse are written as nodewise stores them: offsets by destination (float64), sources (int32)
and weights (float32). Half of the weights are zero and the rest uniform, and an edge's reverse has the same weight.
"""

import argparse
import json
from pathlib import Path

import numpy as np

NODES = {"author": 1_134_649, "paper": 736_389, "institution": 8_740, "field": 59_965}
# The number of edges, and the Pareto shapes of the two ends' popularity: the lower, the larger the hubs.
RELATIONS = {
    ("author", "writes", "paper"): (7_145_660, 1.8, 2.5),
    ("paper", "cites", "paper"): (5_416_271, 2.5, 1.6),
    ("paper", "has_topic", "field"): (7_505_078, 8.0, 1.0),
    ("author", "affiliated_with", "institution"): (1_043_998, 8.0, 1.1),
}


def draw_edges(rng: np.random.Generator, counts: list[int], edges: int, shapes: list[float]) -> list[np.ndarray]:
    """Return the sources and destinations of `edges` distinct pairs."""
    popularity = [np.minimum(0.15 + rng.pareto(shape, count), count / 4) for shape, count in zip(shapes, counts)]
    keys = np.empty(0, dtype=np.int64)
    while len(keys) < edges:
        src, dst = (rng.choice(len(own), edges // 2, p=own / own.sum()) for own in popularity)
        keys = np.union1d(keys, src * counts[1] + dst)
    return list(np.divmod(rng.choice(keys, edges, replace=False), counts[1]))


def write(stem: Path, src: np.ndarray, dst: np.ndarray, weights: np.ndarray, destinations: int) -> None:
    order = np.lexsort((src, dst))
    np.bincount(dst + 1, minlength=destinations + 1).cumsum().astype(np.float64).tofile(f"{stem}.offsets")
    src[order].astype(np.int32).tofile(f"{stem}.sources")
    weights[order].astype(np.float32).tofile(f"{stem}.weights")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scale", type=float, default=0.1, help="multiplies nodes and edges; 1 is full size")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.scale < 0.005:
        parser.error("--scale must be 0.005 or more, to leave room for the edges")
    rng = np.random.default_rng(args.seed)
    args.out.mkdir(parents=True, exist_ok=True)
    nodes = {name: round(count * args.scale) for name, count in NODES.items()}
    relations = []
    for (src, name, dst), (edges, *shapes) in RELATIONS.items():
        count, reverse = round(edges * args.scale), f"rev_{name}"
        tails, heads = draw_edges(rng, [nodes[src], nodes[dst]], count, shapes)
        weights = np.maximum(0, 2 * rng.random(count) - 1)
        write(args.out / name, tails, heads, weights, nodes[dst])
        write(args.out / reverse, heads, tails, weights, nodes[src])
        relations.append({"src": src, "name": name, "dst": dst, "reverse": reverse, "count": count})
        relations.append({"src": dst, "name": reverse, "dst": src, "reverse": name, "count": count})
    description = json.dumps({"nodes": nodes, "relations": relations})
    (args.out / "graph.json").write_text(description)
    print(description)


if __name__ == "__main__":
    main()
