"""Whether 03/04/2024 is in April or in March, for each column of dates in one source."""

from collections.abc import Callable, Sequence

from staffcast.bundle.manifest import Manifest
from staffcast.intake.cells import Order
from staffcast.schema.fields import Tenure
from staffcast.values.dates import DateOrder
from staffcast.values.words import header_key


class DateOrders:
    """`proven` says what a column's own dates prove. `given` is the caller's word, and stands."""

    def __init__(
        self,
        manifest: Manifest,
        proven: Callable[[str], Order],
        given: DateOrder | None,
        date_headers: Sequence[str],
    ) -> None:
        self._proven, self._given, self._date_headers = proven, given, date_headers
        self._saved = {header_key(h): order for h, order in manifest.reading.date_orders.items()}
        self._mixed = set(map(header_key, manifest.reading.mixed_dates))
        self._tenure = next((f for f in manifest.inputs if isinstance(f, Tenure)), None)

    def of_tenure(self, header: str) -> Order:
        """A hire date must give the answer that it would give alone, or none."""
        assert self._tenure
        saved = self._tenure.order
        if self._given or header_key(self._tenure.header) in self._mixed:
            return self._given or saved
        proven = self._proven(header)
        return "mixed" if saved and proven not in (None, saved) else proven or saved

    def of(self, header: str) -> Order:
        """For a date that is no input. The table's other dates speak where its own do not."""
        key = header_key(header)
        if self._given or key in self._mixed:
            return self._given or self._saved.get(key)
        others = set(map(self._proven, self._date_headers)) - {None}
        hinted: Order = self._tenure.order if self._tenure else None
        if len(others) == 1:
            hinted = others.pop()
        return self._proven(header) or self._saved.get(key) or hinted
