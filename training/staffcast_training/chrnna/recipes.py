"""The two ways from examples to an encoder and an index."""

from dataclasses import dataclass

import numpy as np

from staffcast.schema.encoder import Matrix
from staffcast_training.chrnna.blanks import fill, fit_filling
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
from staffcast_training.teacher import Profiles, Teacher, fit_teacher, invent_profiles

_FOLDS = 5
_MOST_FOLD_ROWS = 20_000
_MOST_PAPER_ROWS = 20_000  # its index grows with the table, and so does the cost of each score

_PROFILES_PER_ROW = 40
_FEWEST_PROFILES, _MOST_FIRST_PROFILES, _MOST_FURTHER_PROFILES = 4_000, 36_000, 75_000
_HELD_BACK_PROFILES = 2_000
_INDEXED_PROFILES = 16_000
_SHARE_BETWEEN_LEVELS = 0.1
_SWAPPED = (0.1, 0.25, 0.4)
_FEWEST_PROTOTYPES, _MOST_PROTOTYPES = 24, 128


@dataclass(frozen=True)
class TrainedChrnna:
    network: Network
    encoder: Network
    index: Index
    validation: Validation
    learning_curve: list[Epoch]
    teacher: Teacher | None = None  # the paper has none


def train_as_published(
    examples: Examples, seed: int, progress: Progress, design: Design = PAPER_DESIGN
) -> TrainedChrnna:
    """Learn from three quarters and validate on the rest: with a test fifth, that is 60/20/20."""
    sample = _sample(examples, _MOST_PAPER_ROWS, seed)
    examples = examples.take(sample)
    training, validation = next(examples.folds(4, seed))
    lesson, held_back = (
        Lesson(examples.matrix[at], examples.outcome[at]) for at in (training, validation)
    )
    progress("Training the network")
    network = build_network(design, fit_filling(examples.matrix), seed)
    curve = learn_outcomes(network, lesson, held_back, seed)
    progress("Indexing the neighbours")
    encoder = hidden_encoder(network)
    embeddings = embed(encoder, examples.matrix)
    unseen = index_people(embeddings[training], examples.outcome[training]).vote(
        embeddings[validation]
    )
    index = index_people(embeddings, examples.outcome)
    return TrainedChrnna(network, encoder, index, Validation(sample[validation], unseen), curve)


def train_by_default(
    examples: Examples, seed: int, progress: Progress, earlier: TrainedChrnna | None = None
) -> TrainedChrnna:
    """Given an `earlier` model, keep its teacher's weights and carry on from its network."""
    progress("Fitting the teacher")
    if earlier is None or earlier.teacher is None:
        return learn_from(*teach(examples, seed), examples, seed, progress, DEFAULT_DESIGN)
    teacher = earlier.teacher.refit(_filled(examples), examples.outcome, seed)
    return learn_from(
        teacher, earlier.validation, examples, seed, progress, DEFAULT_DESIGN, earlier.network
    )


def teach(examples: Examples, seed: int) -> tuple[Teacher, Validation]:
    sample = _sample(examples, _MOST_FOLD_ROWS, seed)
    folds = [
        (sample[one], sample[other]) for one, other in examples.take(sample).folds(_FOLDS, seed)
    ]
    members = rating_members(len(examples), len(examples.fields), seed)
    teacher = fit_teacher(members, _filled(examples), examples.outcome, folds, seed)
    return teacher, Validation(sample, teacher.out_of_fold)


def learn_from(
    teacher: Teacher,
    validation: Validation,
    examples: Examples,
    seed: int,
    progress: Progress,
    design: Design,
    earlier: Network | None = None,
) -> TrainedChrnna:
    progress("Training the network")
    most = _MOST_FIRST_PROFILES if earlier is None else _MOST_FURTHER_PROFILES
    count = int(np.clip(_PROFILES_PER_ROW * len(examples), _FEWEST_PROFILES, most))
    levels, sources = _profiles(examples, count + _HELD_BACK_PROFILES, seed)
    chances = teacher.predict(levels)
    lesson, held_back = (Lesson(levels[at], chances[at]) for at in np.s_[:count, count:])
    network = build_network(design, fit_filling(examples.matrix), seed)
    if earlier is None:
        start_linear(network, lesson)
    else:
        for weight, learned in zip(
            network.trainable_weights, earlier.trainable_weights, strict=True
        ):
            weight.assign(learned)
    curve = imitate(network, lesson, held_back, seed)
    progress("Indexing the neighbours")
    some = slice(_INDEXED_PROFILES)
    encoder = compact_encoder(network, held_back.levels)
    prototypes = int(np.clip(len(examples) // 10, _FEWEST_PROTOTYPES, _MOST_PROTOTYPES))
    index = index_prototypes(
        embed(encoder, levels[some]), chances[some], sources[some], prototypes, seed
    )
    return TrainedChrnna(network, encoder, index, validation, curve, teacher)


def _profiles(examples: Examples, count: int, seed: int) -> Profiles:
    """Some lie between the levels, so that a table of whole ratings teaches averages too."""
    levels, sources = invent_profiles(_filled(examples), count, seed, _SWAPPED)
    random = np.random.default_rng([seed, 1])
    between = random.random(count) < _SHARE_BETWEEN_LEVELS
    nudges = random.uniform(-0.5, 0.5, levels[between].shape)
    levels[between] = np.clip(levels[between] + nudges, 1, 5)
    return Profiles(levels, sources)


def _filled(examples: Examples) -> Matrix:
    return np.asarray(fill(examples.matrix, fit_filling(examples.matrix)), np.float32)


def _sample(examples: Examples, most: int, seed: int) -> Rows:
    return np.sort(np.random.default_rng(seed).permutation(len(examples))[:most])
