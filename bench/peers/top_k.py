"""Time PyTorch's top-k of a catalogue by dot product, known items left out; print one JSON line."""

import argparse
import json
import statistics
import time

import torch
from tuning import keep_freed_memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("items", "width", "k", "known", "users", "calls", "threads"):
        parser.add_argument(f"--{name}", type=int, required=True)
    parser.add_argument("--allowed", type=float, help="the share of the items that a filter lets through")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)
    keep_freed_memory()
    catalogue = torch.randn(args.items, args.width)
    queries = torch.randn(args.calls, args.users, args.width)
    known = torch.randint(args.items, (args.calls, args.users, args.known))
    refused = None if args.allowed is None else torch.rand(args.items) >= args.allowed

    def call(index: int) -> float:
        began = time.perf_counter()
        scores = queries[index] @ catalogue.T
        if refused is not None:
            scores.masked_fill_(refused, -torch.inf)
        scores.scatter_(1, known[index], -torch.inf).topk(args.k)
        return 1000 * (time.perf_counter() - began) / args.users

    with torch.inference_mode():
        call(0)
        print(json.dumps({"ms_per_user": statistics.median(map(call, range(args.calls)))}))


if __name__ == "__main__":
    main()
