"""The annotator model against crowd-kit, alpha against nltk, and the intervals' coverage.

pip install crowd-kit nltk
OMP_NUM_THREADS=1 python scripts/benchmarks/labels.py --data DIR

DIR/aggregation/SET/ holds labels.csv (item, annotator, label) and truth.csv (item, label).
"""

import argparse
import multiprocessing
import resource
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

import icefire

SETS = "cf ms sp_amt zc_all zc_in product tweet_senti face bluebird rte trec"
ROUNDS = 5
TRIALS = 500


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def aggregation(folder: Path) -> pd.DataFrame:
    crowdkit, reconcile = import_module("crowdkit.aggregation"), icefire.reconcile
    rows = {}
    for name in SETS.split():
        votes = pd.read_csv(folder / name / "labels.csv")
        truth = pd.read_csv(folder / name / "truth.csv", index_col="item")["label"]
        renamed = votes.rename(columns={"item": "task", "annotator": "worker"})
        ours, our_seconds = timed(reconcile, votes, "model")
        theirs, their_seconds = timed(crowdkit.DawidSkene().fit_predict, renamed)
        labels = {
            "majority": crowdkit.MajorityVote().fit_predict(renamed),
            "Dawid-Skene": theirs,
            "model": ours.set_index("item")["label"],
        }
        scores = {key: 100 * (found[truth.index] == truth).mean() for key, found in labels.items()}
        rows[name] = scores | {"Dawid-Skene s": their_seconds, "model s": our_seconds}
    table = pd.DataFrame(rows).T
    table.loc["mean, total"] = pd.concat([table.iloc[:, :3].mean(), table.iloc[:, 3:].sum()])
    return table.round(2)


def simulate(items: int, shares: list[float], raters: int, crowd: int, seed: int) -> pd.DataFrame:
    """Each vote is the truth with probability 0.8, and else a guess, so alpha is 0.8 squared."""
    random = np.random.default_rng(seed)
    label = random.choice(len(shares), items, p=shares).astype(np.int8).repeat(raters)
    guesses = np.flatnonzero(random.random(len(label)) >= 0.8)
    label[guesses] = random.choice(len(shares), len(guesses), p=shares)
    annotator = (random.integers(crowd, size=(items, 1)) + np.arange(raters)).ravel() % crowd
    item = np.arange(items).repeat(raters)
    return pd.DataFrame({"item": item, "annotator": annotator, "label": label}, copy=False)


def million_votes(library: str) -> tuple[str, float, float, float, int]:
    """Runs in a process of its own, whose peak memory includes Python and the votes."""
    votes = simulate(200_000, [0.5, 0.3, 0.2], raters=5, crowd=2000, seed=0)
    if library == "nltk":
        task = import_module("nltk.metrics.agreement").AnnotationTask
        triples = list(votes[["annotator", "item", "label"]].itertuples(index=False, name=None))
        rounds = [timed(lambda: task(triples).alpha()) for _ in range(ROUNDS)]
    else:
        rounds = [timed(lambda alpha: alpha(votes).value, icefire.alpha) for _ in range(ROUNDS)]
    values, seconds = zip(*rounds, strict=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return library, values[0], seconds[0], median(seconds), peak


def coverage(items: int, shares: list[float], raters: int) -> dict[str, Any]:
    """How often each 95% interval holds the true value."""
    samples = (simulate(items, shares, raters, raters, seed) for seed in range(TRIALS))
    votes = pd.concat(sample.assign(task=seed) for seed, sample in enumerate(samples))
    found = icefire.agreement(votes)
    pairs = icefire.agreement(votes[votes["annotator"] < 2], "pair")

    def covered(intervals: pd.Series, truth: float = 0.64) -> float:
        return float(intervals.dropna().map(lambda ends: ends[0] <= truth <= ends[1]).mean())

    judged = ~found["verdict"].str.contains("too little|undefined")
    return {
        "items": items,
        "shares": shares,
        "raters": raters,
        "alpha": covered(found["alpha_interval"]),
        "Fleiss": covered(found["fleiss_kappa_interval"]),
        "Cohen": covered(pairs["cohen_kappa_interval"]),
        "raw": covered(found["raw_agreement_interval"], 0.64 + 0.36 * np.square(shares).sum()),
        "given a verdict": judged.mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    folder = parser.parse_args().data / "aggregation"
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = pool.map(million_votes, ["icefire", "nltk"], chunksize=1)
    print(
        pd.DataFrame(rows, columns=["library", "alpha", "first CPU s", "median CPU s", "peak MB"]),
        end="\n\n",
    )
    print(aggregation(folder), end="\n\n")
    even, rare = [0.4, 0.3, 0.3], [0.95, 0.05]
    designs = [(30, even, 2), (100, even, 2), (100, even, 3), (1000, even, 3)]
    designs += [(75, rare, 2), (1000, rare, 2)]
    print(pd.DataFrame(coverage(*design) for design in designs).round(3).to_string())


if __name__ == "__main__":
    main()
