"""Choosing among derived inputs: alone first, and then in pairs."""

from collections.abc import Sequence

from staffcast.schema.fields import Number
from staffcast_training.history.candidates import conditional
from staffcast_training.history.inputs import Derived, InputMaker
from staffcast_training.history.shortlist import LEAST_GAIN, Values, shortlist
from staffcast_training.labels.cases import Cases
from staffcast_training.labels.windows import split_by_date

_PROOF = 5.0  # that history helps at all. After that GOKF can weed out a few mistakes
_MOST_PAIRED, _MOST_PAIRS = 6, 2  # on each side, and kept


def choose(
    derived: Sequence[Derived], given: Sequence[Values], cases: Cases, maker: InputMaker
) -> list[Derived]:
    """The choice is made before the test's dates, which would otherwise flatter it.

    A long wait for promotion may matter only to those rated high. Trees need many exits to find
    such a pair, so each that stands out becomes an input of its own.
    """
    assert cases.windows and cases.months
    rows = split_by_date(cases.windows, cases.months)[0]
    past = cases.windows.take(rows)

    def best(
        among: Sequence[Derived], beside: Sequence[Derived], first_gain: float
    ) -> list[Derived]:
        known = [(field, values[rows]) for field, values in given]
        known += [(each.input.field, each.input.values[rows]) for each in beside]
        candidates = [(each.input.field, each.input.values[rows]) for each in among]
        return [among[at] for at in shortlist(candidates, known, past, first_gain)]

    chosen = best(derived, [], _PROOF)
    amounts = [each.recipe.derivation for each in chosen if isinstance(each.input.field, Number)]
    scores = [
        how.source
        for each in derived
        if (how := each.recipe.derivation).measure == "value" and how.source
        if isinstance(each.input.field, Number)
    ]
    pairs = maker.make(conditional(amounts[:_MOST_PAIRED], scores[:_MOST_PAIRED], maker.measures))
    return chosen + best(pairs, chosen, LEAST_GAIN)[:_MOST_PAIRS] if pairs else chosen
