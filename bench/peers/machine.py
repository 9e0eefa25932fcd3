"""Measure the machine's float32 product rate and memory bandwidth with PyTorch; print one JSON line."""

import argparse
import json
import timeit

import torch
import torch.nn.functional as F
from tuning import keep_freed_memory, onednn_linear


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, required=True)
    torch.set_num_threads(parser.parse_args().threads)
    keep_freed_memory()

    def fastest(work) -> float:
        return min(timeit.repeat(work, number=1, repeat=10))

    flops = 0.0
    for rows, width in ((16384, 256), (8192, 512), (4096, 1024)):
        x, weight = torch.randn(rows, width), torch.randn(width, width)
        for linear in (F.linear, onednn_linear):
            flops = max(flops, 2 * rows * width**2 / fastest(lambda: linear(x, weight)))
    source, target = torch.ones(1 << 27), torch.ones(1 << 27)
    moved = max(source.nbytes / fastest(source.sum), 2 * source.nbytes / fastest(lambda: target.copy_(source)))
    print(json.dumps({"flops": flops, "bytes": moved}))


if __name__ == "__main__":
    main()
