"""A deep baseline for images with absent views and unknown labels, run through method=command.

Each view has its own encoder. An image's code is the mean over the views that it has, and a linear
layer gives each class's log-odds. The loss is the cross-entropy of the known labels alone. Training
stops when the ranking of tags on validation images no longer improves.

It needs only NumPy and PyTorch, and never imports rmsl.
"""

import argparse
import copy
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

WIDTH = 512
BATCH = 128
MOST_EPOCHS = 200
# Training stops after this many epochs without a better validation score.
PATIENCE = 5
# With few labelled images, an epoch passes over them again until it has had this many steps.
LEAST_STEPS = 20
# With no validation part, this share of the labelled images is held out in its place.
HELD_OUT = 0.15


class Images(NamedTuple):
    """`present` is images x views. `labels` is 1, -1, or 0 where a label is unknown."""

    views: list[torch.Tensor]
    present: torch.Tensor
    labels: torch.Tensor | None

    def subset(self, rows):
        return Images([view[rows] for view in self.views], self.present[rows], self.labels[rows])


class Encoder(nn.Module):
    """One view's two layers, on columns that are centred and have a mean variance of 1."""

    def __init__(self, training_rows, dropout):
        super().__init__()
        self.register_buffer("mean", training_rows.mean(dim=0))
        self.register_buffer("spread", (training_rows - self.mean).std().clamp(min=1e-12))
        self.layers = nn.Sequential(
            nn.Linear(training_rows.shape[1], WIDTH),
            nn.LayerNorm(WIDTH),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(WIDTH, WIDTH),
        )

    def forward(self, rows):
        return self.layers((rows - self.mean) / self.spread)


class MeanFusion(nn.Module):
    def __init__(self, train, dropout):
        super().__init__()
        self.encoders = nn.ModuleList(
            Encoder(view[has_view], dropout)
            for view, has_view in zip(train.views, train.present.T, strict=True)
        )
        self.head = nn.Linear(WIDTH, train.labels.shape[1])
        self.dropout = nn.Dropout(dropout)
        # Starting at each class's frequency spares the epochs that would learn how rare tags are.
        positives, negatives = (train.labels > 0).sum(dim=0), (train.labels < 0).sum(dim=0)
        with torch.no_grad():
            self.head.bias.copy_(torch.log((positives + 0.5) / (negatives + 0.5)))

    def forward(self, images):
        total = torch.zeros(len(images.present), WIDTH, device=images.present.device)
        for number, encoder in enumerate(self.encoders):
            has_view = images.present[:, number]
            total[has_view] += encoder(images.views[number][has_view])
        mean = total / images.present.sum(dim=1, keepdim=True).clamp(min=1)
        return self.head(self.dropout(nn.functional.gelu(mean)))


def masked_loss(log_odds, labels):
    known = labels != 0
    return nn.functional.binary_cross_entropy_with_logits(log_odds[known], labels[known].clamp(0))


def ranking_precision(log_odds, labels):
    """Each image's average precision over its known tags, as a mean over the images."""
    order = log_odds.masked_fill(labels == 0, -torch.inf).argsort(dim=1, descending=True)
    hits = (labels > 0).gather(1, order).float()
    ranks = torch.arange(1, hits.shape[1] + 1, device=hits.device)
    precisions = (hits * hits.cumsum(dim=1) / ranks).sum(dim=1) / hits.sum(dim=1).clamp(min=1)
    return precisions.mean().item()


def predict(model, images):
    model.eval()
    with torch.no_grad():
        return model(images)


def fit(model, train, validation, lr):
    """Train, and leave the model at its best epoch."""
    optimiser = torch.optim.AdamW(model.parameters(), lr=lr, fused=True)
    best_precision, best_epoch, best_weights = -1.0, 0, None
    for epoch in range(MOST_EPOCHS):
        batches = []
        while len(batches) < LEAST_STEPS:
            batches += torch.randperm(len(train.labels)).split(BATCH)
        model.train()
        for rows in batches:
            batch = train.subset(rows)
            optimiser.zero_grad()
            masked_loss(model(batch), batch.labels).backward()
            optimiser.step()
        precision = ranking_precision(predict(model, validation), validation.labels)
        print(f"epoch {epoch}: validation AP {precision:.4f}", flush=True)
        if precision > best_precision:
            best_precision, best_epoch = precision, epoch
            best_weights = copy.deepcopy(model.state_dict())
        elif epoch - best_epoch >= PATIENCE:
            break
    model.load_state_dict(best_weights)


def read_images(data, part, labels, device):
    views = [torch.from_numpy(data[f"{part}_{name}"]).float().to(device) for name in data["views"]]
    present = data.get(f"present_{part}", np.ones((len(views[0]), len(views)), bool))
    if labels is not None:
        labels = torch.from_numpy(labels).float().to(device)
    return Images(views, torch.from_numpy(present).to(device), labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "split", "out"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lr", type=float, default=0.001)
    parser.add_argument("--dropout", type=float, default=0.7)
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"

    data, split = np.load(args.data), np.load(args.split)
    train = read_images(data, "train", split["train_labels"], device)
    labeled = train.labels.any(dim=1).nonzero()[:, 0].cpu()
    if "labels_validation" in data:
        validation = read_images(data, "validation", data["labels_validation"], device)
    else:
        shuffled = labeled[torch.randperm(len(labeled))]
        n_held_out = max(1, round(HELD_OUT * len(labeled)))
        validation, labeled = train.subset(shuffled[:n_held_out]), shuffled[n_held_out:]

    model = MeanFusion(train, args.dropout).to(device)
    fit(model, train.subset(labeled), validation, args.lr)
    log_odds = predict(model, read_images(data, "test", None, device))
    # Double precision keeps confident probabilities from tying.
    np.savez(args.out, rows=split["test"], scores=log_odds.double().sigmoid().cpu().numpy())


if __name__ == "__main__":
    main()
