"""The two ways from examples to an encoder and an index."""

from dataclasses import dataclass

import numpy as np

from staffcast_training.chrnna.encoder import compact_encoder, embed, hidden_encoder
from staffcast_training.chrnna.learning import Epoch, Lesson, imitate, learn_outcomes, start_linear
from staffcast_training.chrnna.members import rating_members
from staffcast_training.chrnna.neighbours import Index, index_people, index_prototypes
from staffcast_training.chrnna.network import (
    DEFAULT_DESIGN,
    PAPER_DESIGN,
    Design,
    Network,
    build_network,
)
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Progress, Validation
from staffcast_training.teacher import Teacher, fit_teacher, invent_profiles

_FOLDS = 5
_MOST_FOLD_ROWS = 20_000
_MOST_PAPER_ROWS = 20_000  # its index grows with the table, and so does the cost of each score

_PROFILES_PER_ROW = 30
_FEWEST_PROFILES, _MOST_PROFILES = 2_000, 80_000
_HELD_BACK_PROFILES = 2_000
_INDEXED_PROFILES = 16_000
_EPOCHS, _FURTHER_EPOCHS = 5, 3
_SWAPPED = (0.1, 0.25, 0.4)
_FEWEST_PROTOTYPES, _MOST_PROTOTYPES = 24, 128


@dataclass(frozen=True)
class Trained:
    network: Network
    encoder: Network
    index: Index
    validation: Validation
    learning_curve: list[Epoch]


def train_as_published(
    examples: Examples, seed: int, progress: Progress, design: Design = PAPER_DESIGN
) -> Trained:
    """Learn from three quarters and validate on the rest: with a test fifth, that is 60/20/20."""
    sample = _sample(examples, _MOST_PAPER_ROWS, seed)
    examples = examples.take(sample)
    training, validation = next(examples.folds(4, seed))
    lessons = (Lesson(examples.matrix[at], examples.outcome[at]) for at in (training, validation))
    progress("Training the network")
    network = build_network(design, len(examples.fields), seed)
    curve = learn_outcomes(network, *lessons)
    progress("Indexing the neighbours")
    encoder = hidden_encoder(network)
    embeddings = embed(encoder, examples.matrix)
    unseen = index_people(embeddings[training], examples.outcome[training]).vote(
        embeddings[validation]
    )
    index = index_people(embeddings, examples.outcome)
    return Trained(network, encoder, index, Validation(sample[validation], unseen), curve)


def train_by_default(
    examples: Examples, seed: int, progress: Progress, earlier: Network | None = None
) -> Trained:
    """A network that carries on from an `earlier` one needs fewer epochs."""
    progress("Fitting the teacher")
    return learn_from(*teach(examples, seed), examples, seed, progress, DEFAULT_DESIGN, earlier)


def learn_from(
    teacher: Teacher,
    validation: Validation,
    examples: Examples,
    seed: int,
    progress: Progress,
    design: Design,
    earlier: Network | None = None,
) -> Trained:
    progress("Training the network")
    count = int(np.clip(_PROFILES_PER_ROW * len(examples), _FEWEST_PROFILES, _MOST_PROFILES))
    levels, sources = invent_profiles(examples.matrix, count + _HELD_BACK_PROFILES, seed, _SWAPPED)
    chances = teacher.predict(levels)
    lesson, held_back = (Lesson(levels[at], chances[at]) for at in np.s_[:count, count:])
    network = build_network(design, len(examples.fields), seed)
    if earlier is None:
        start_linear(network, lesson)
    else:
        network.set_weights(earlier.get_weights())
    curve = imitate(network, lesson, held_back, _EPOCHS if earlier is None else _FURTHER_EPOCHS)
    progress("Indexing the neighbours")
    some = slice(_INDEXED_PROFILES)
    encoder = compact_encoder(network, held_back.levels)
    prototypes = int(np.clip(len(examples) // 10, _FEWEST_PROTOTYPES, _MOST_PROTOTYPES))
    index = index_prototypes(
        embed(encoder, levels[some]), chances[some], sources[some], prototypes, seed
    )
    return Trained(network, encoder, index, validation, curve)


def teach(examples: Examples, seed: int) -> tuple[Teacher, Validation]:
    sample = _sample(examples, _MOST_FOLD_ROWS, seed)
    folds = [
        (sample[one], sample[other]) for one, other in examples.take(sample).folds(_FOLDS, seed)
    ]
    members = rating_members(len(examples), len(examples.fields), seed)
    teacher = fit_teacher(members, examples.matrix, examples.outcome, folds, seed)
    return teacher, Validation(sample, teacher.out_of_fold)


def _sample(examples: Examples, most: int, seed: int) -> Rows:
    return np.sort(np.random.default_rng(seed).permutation(len(examples))[:most])
