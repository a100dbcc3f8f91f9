"""CHRNNA beside itself with parts removed, and beside the first paper's other models."""

from dataclasses import replace

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks.papers.comparison import read_suite, score
from staffcast_training.chrnna.encoder import embed
from staffcast_training.chrnna.neighbours import VOTERS
from staffcast_training.chrnna.network import DEFAULT_DESIGN, PAPER_DESIGN
from staffcast_training.chrnna.recipes import learn_from, teach, train_as_published

ROWS = 911  # the paper's training and validation rows: four fifths of 1,139
WITHOUT = {"Without attention": {"attention": False}, "Without the LSTM": {"units": 0}}
PLAIN_NETWORKS = {
    "CNN": {"units": 0},
    "RNN": {"filters": (), "gated": False},
    "LSTM": {"filters": ()},
}


def tables(suite):
    return read_suite(suite, "performance")


def methods(examples, seed, recipes=("paper", "default")):
    """Each learns from as many rows as the paper had, and is tested on all the others."""
    groups = np.random.default_rng(seed).permutation(np.unique(examples.groups))
    learned = np.isin(examples.groups, groups[: round(len(groups) * ROWS / len(examples))])
    train, test = examples.take(learned), examples.take(~learned)
    compare = {"paper": _paper, "default": _default}
    return {f"{recipe} recipe": compare[recipe](train, test, seed) for recipe in recipes}


def _paper(train, test, seed):
    def trained(**changes):
        return train_as_published(train, seed, _quiet, replace(PAPER_DESIGN, **changes))

    scores = _parts(trained, test)
    for name, changes in PLAIN_NETWORKS.items():
        scores[name] = _by_network(trained(attention=False, **changes), test)
    classic = {
        "Decision tree": DecisionTreeClassifier(random_state=seed),
        "Plain KNN": KNeighborsClassifier(VOTERS),
        "Logistic regression": LogisticRegression(max_iter=1000),
    }
    for name, model in classic.items():
        model.fit(train.matrix, train.outcome)
        scores[name] = score(test, model.predict_proba(test.matrix)[:, 1])
    return scores


def _default(train, test, seed):
    teacher, validation = teach(train, seed)

    def trained(**changes):
        design = replace(DEFAULT_DESIGN, **changes)
        return learn_from(teacher, validation, train, seed, _quiet, design)

    return _parts(trained, test) | {
        "Dense layers alone": _by_vote(trained(filters=(), units=0, attention=False), test),
        "Its teacher": score(test, teacher.predict(test.matrix)),
    }


def _parts(trained, test):
    whole = trained()
    return {
        "CHRNNA and KNN": _by_vote(whole, test),
        **{name: _by_vote(trained(**changes), test) for name, changes in WITHOUT.items()},
        "Without the KNN vote": _by_network(whole, test),
    }


def _by_vote(trained, test):
    return score(test, trained.index.vote(embed(trained.encoder, test.matrix)))


def _by_network(trained, test):
    return score(test, expit(embed(trained.network, test.matrix)[:, 0]))


def _quiet(stage):
    pass
