"""The options that say where a table holds real outcomes, for `audit` and `models compare`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from staffcast.cli.option_groups import option_group

if TYPE_CHECKING:
    from staffcast.analysis.subjects.choosing import OutcomeOptions


def _column(meaning: str) -> Any:
    return typer.Option(metavar="COL", help=meaning)


def _values(meaning: str) -> Any:
    return typer.Option(metavar="VALUE", help=f"{meaning} Repeatable.")


def _gather(
    target: Annotated[str | None, _column("The column that holds real outcomes.")] = None,
    positive: Annotated[list[str] | None, _values("An outcome that counts as yes.")] = None,
    hired: Annotated[str | None, _column("Hire dates, if not as in training.")] = None,
    exited: Annotated[str | None, _column("Exit dates, from which to take outcomes.")] = None,
    snapshot_date: Annotated[str | None, _column("Each row's date, where people repeat.")] = None,
    exit_reason: Annotated[str | None, _column("Why each leaver left.")] = None,
    resignation: Annotated[list[str] | None, _values("A reason that counts as leaving.")] = None,
) -> "OutcomeOptions":
    from staffcast.analysis.subjects.choosing import OutcomeOptions

    return OutcomeOptions(
        target=target,
        positive=tuple(positive or ()),
        hired=hired,
        exited=exited,
        snapshot_date=snapshot_date,
        exit_reason=exit_reason,
        resignation=tuple(resignation or ()),
    )


with_outcome_options = option_group(_gather, parameter="outcomes")
