"""GOKF beside other ways to choose columns. The paper's trees are fitted on each choice."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.pipeline import make_pipeline

from benchmarks.papers.comparison import read_examples, read_suite, score
from benchmarks.sanity import NOISY_TABLE, with_noise
from staffcast_training.boosting.blend import rescore
from staffcast_training.boosting.trees import fit_published
from staffcast_training.gokf.clusters import filtered
from staffcast_training.gokf.fitness import Fitness
from staffcast_training.gokf.grasshopper import AGENTS, ROUNDS, minimise
from staffcast_training.gokf.selection import columns_of, search_sample, seed_swarm, select
from staffcast_training.gokf.table import dense


def tables(suite):
    found = read_suite(suite, "attrition")
    with TemporaryDirectory() as folder:
        noisy = Path(folder, f"{NOISY_TABLE}.csv")
        with_noise(suite / f"{NOISY_TABLE}.train.csv", seed=0).write_csv(noisy)
        return found | {f"{NOISY_TABLE} with noise": read_examples(noisy)}


def methods(examples, seed):
    train, test = map(examples.take, next(examples.folds(4, seed)))
    search, sample = select(train, seed, rescore), search_sample(train, seed)
    random = np.random.default_rng(seed)
    unfiltered = Fitness(sample, seed, smooth=lambda rows: rows)
    swarm = seed_swarm(unfiltered.relevance(), random)
    masks = random.random((AGENTS * (ROUNDS + 1), len(train.fields))) < 0.5
    choices = {
        "GOKF's search": search.found,
        "The search, then the accuracy check": search.kept,
        "All columns": list(range(len(train.fields))),
        "No Kuwahara filter": columns_of(minimise(unfiltered, swarm, random)[0]),
        "Random search, same budget": columns_of(min(masks, key=Fitness(sample, seed, filtered))),
    }
    scores = {name: _by_trees(train, test, columns, seed) for name, columns in choices.items()}
    # One-hot columns are collinear, so the covariances need some shrinking.
    qda = make_pipeline(dense(train.fields), QuadraticDiscriminantAnalysis(reg_param=0.1))
    chances = qda.fit(train.matrix, train.outcome).predict_proba(test.matrix)[:, 1]
    return {"paper's trees": scores | {"QDA on all columns": score(test, chances)}}


def _by_trees(train, test, columns, seed):
    trees = fit_published(train.select(columns), seed)
    return score(test, trees.predict_proba(test.select(columns).matrix)[:, 1], len(columns))
