"""Time Chemprop's training steps on a table of SMILES, featurised beforehand; print one JSON line."""

import argparse
import itertools
import json
import time
import warnings

import numpy as np
import pandas as pd
import torch
from chemprop import data, models, nn
from tuning import keep_freed_memory, use_faster_linear

WARM_UP = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--target", required=True)
    for name in ("hidden", "layers", "batch", "threads", "steps"):
        parser.add_argument(f"--{name}", type=int, required=True)
    args = parser.parse_args()
    warnings.filterwarnings("ignore")
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)
    keep_freed_memory()
    use_faster_linear()

    table = pd.read_csv(args.table)
    table = table.sample(min(len(table), args.steps * args.batch), random_state=0)
    points = [data.MoleculeDatapoint.from_smi(s, np.array([y])) for s, y in zip(table["smiles"], table[args.target])]
    dataset = data.MoleculeDataset(points)
    dataset.cache = True
    loader = data.build_dataloader(dataset, args.batch, num_workers=0, seed=0)
    model = models.MPNN(
        nn.BondMessagePassing(d_h=args.hidden, depth=args.layers),
        nn.NormAggregation(),
        nn.RegressionFFN(input_dim=args.hidden, hidden_dim=args.hidden),
    )
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3, fused=True)

    # A plain loop, which spares Chemprop the cost of Lightning's.
    batches = itertools.chain.from_iterable(itertools.repeat(loader))
    molecules = 0
    for step, batch in enumerate(itertools.islice(batches, WARM_UP + args.steps), 1):
        optimizer.zero_grad()
        torch.nn.functional.l1_loss(model(batch.bmg), batch.Y).backward()
        optimizer.step()
        molecules += len(batch.Y)
        if step == WARM_UP:
            began, molecules = time.perf_counter(), 0
    print(json.dumps({"molecules_per_second": molecules / (time.perf_counter() - began)}))


if __name__ == "__main__":
    main()
