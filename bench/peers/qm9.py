"""Train se3.py's small model on the HOMO energies of an SDF, with a job's split; print one JSON line."""

import argparse
import csv
import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from se3 import Model, Molecules, molecules
from torch import Tensor
from tuning import keep_freed_memory, use_faster_linear

ELEMENTS = {"H": 1, "C": 6, "N": 7, "O": 8, "F": 9}
DEGREES = 2
BATCH = 64
RATE = 0.003


@dataclass
class Record:
    x: Tensor
    pos: Tensor
    bonds: Tensor  # atom, atom and order, all from 0
    homo: float


def read_sdf(path: Path) -> dict[str, Record]:
    features = {symbol: [float(symbol == other) for other in ELEMENTS] + [z] for symbol, z in ELEMENTS.items()}
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        texts = file.read().split("$$$$\n")
    records = {}
    for lines in (text.split("\n") for text in texts if text.strip()):
        first_bond = 4 + int(lines[3][:3])
        atoms = [line.split() for line in lines[4:first_bond]]
        bonds = lines[first_bond : first_bond + int(lines[3][3:6])]
        records[lines[0]] = Record(
            torch.tensor([features[atom[3]] for atom in atoms]),
            torch.tensor([[float(value) for value in atom[:3]] for atom in atoms]),
            torch.tensor([[int(line[at : at + 3]) - 1 for at in (0, 3, 6)] for line in bonds]),
            next(float(lines[at + 1]) for at, line in enumerate(lines) if "<homo>" in line),
        )
    return records


def join(records: list[Record]) -> tuple[Molecules, Tensor]:
    sizes = [len(record.x) for record in records]
    starts = torch.tensor([0, *sizes]).cumsum(0)
    a, b = torch.cat([record.bonds[:, :2] + start for record, start in zip(records, starts)]).T
    orders = F.one_hot(torch.cat([record.bonds[:, 2] for record in records]), 4).float().repeat(2, 1)
    x = torch.cat([record.x for record in records])
    pos = torch.cat([record.pos for record in records])
    batch = molecules(x, pos, torch.cat([a, b]), torch.cat([b, a]), orders, sizes, DEGREES)
    return batch, torch.tensor([record.homo for record in records])


def train(parts: dict[str, list[Record]], epochs: int, seed: int) -> dict[str, float]:
    """The errors at the epoch with the best validation error. The cosine moves once an epoch, as NVIDIA's does."""
    torch.manual_seed(seed)
    deviation, mean = torch.std_mean(torch.tensor([record.homo for record in parts["train"]]))
    model = Model(3, DEGREES, 16, 4, 2)
    optimizer = torch.optim.AdamW(model.parameters(), RATE, weight_decay=0.1, foreach=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs, RATE / 10)

    @torch.no_grad()
    def mae(records: list[Record]) -> float:
        batches = (join(records[at : at + BATCH]) for at in range(0, len(records), BATCH))
        return sum((model(batch) * deviation + mean - homo).abs().sum().item() for batch, homo in batches) / len(records)

    history = []
    for _ in range(epochs):
        for rows in torch.randperm(len(parts["train"])).split(BATCH):
            batch, homo = join([parts["train"][row] for row in rows])
            optimizer.zero_grad()
            F.l1_loss(model(batch), (homo - mean) / deviation).backward()
            optimizer.step()
        schedule.step()
        history.append({name: mae(parts[name]) for name in ("val", "test")})
    return min(history, key=lambda scores: scores["val"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sdf", type=Path)
    parser.add_argument("split", type=Path, help="a CSV with the columns id and split")
    for flag in ("epochs", "seeds", "threads"):
        parser.add_argument(f"--{flag}", type=int, default=1)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    keep_freed_memory()
    use_faster_linear()
    records = read_sdf(args.sdf)
    parts: dict[str, list[Record]] = {}
    for row in csv.DictReader(args.split.read_text().splitlines()):
        parts.setdefault(row["split"], []).append(records[row["id"]])
    print(json.dumps([train(parts, args.epochs, seed) for seed in range(args.seeds)]))


if __name__ == "__main__":
    main()
