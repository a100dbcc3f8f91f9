"""Which column of a history table says whose each row is."""

import polars as pl

from staffcast.errors import InputError
from staffcast.intake.history.staff import Staff
from staffcast.intake.vocabulary import header_role
from staffcast_training.columns.options import DataOptions
from staffcast_training.history.tables import CheckedTable, NotHistoryError


def find_owners(table: CheckedTable, staff: Staff, options: DataOptions) -> tuple[str, pl.Series]:
    """The column of employee ids, and each row's owner."""
    owners = {header: staff.owners(column.texts) for header, column in table.columns.items()}
    found = {header: each.drop_nulls().n_unique() for header, each in owners.items()}
    by_name = table.named([str(options.id)]) or [h for h in found if header_role(h) == "id"]
    # A manager's id is an employee's too, but far fewer people are managers.
    least = max(found.values()) / 2
    by_values = [h for h, n in found.items() if n > max(least, len(table.columns[h].values) / 2)]
    headers = list(options.history_id) or [h for h in by_name if found[h]] or by_values
    if len(headers) > 1:
        raise InputError(
            f"The employee could be in {' or '.join(headers)}. Say which with --history-id COL."
        )
    if not headers or not found[headers[0]]:
        raise NotHistoryError(
            f"None of its columns holds the ids of {options.id} in the main table. Export both "
            "with the same ids, or name the column with --history-id COL."
        )
    header = headers[0]
    table.uses[header] = "id", f"Employee ids, of {found[header]:,} people in the main table."
    return header, owners[header].gather(table.columns[header].codes).alias("owner")
