"""`staffcast run` on the formula models, and what it leaves behind."""

import json
from datetime import date, timedelta

import openpyxl
from sqlalchemy import func, select
from typer.testing import CliRunner

from staffcast.cli import app
from staffcast.ledger.database import open_database, transaction
from staffcast.ledger.tables import decisions
from tests.support.staff import as_csv, staff

JANUARY, FEBRUARY, MARCH = date(2025, 1, 31), date(2025, 2, 28), date(2025, 3, 31)


def people(count, seed=1, **fixed):
    """Records with ids, names and dates, in three departments."""
    return [
        {
            "Employee ID": f"{at:05}",
            "Name": f"Zoë Quillfeather-{at}",
            **record,
            "hire_date": str(JANUARY - timedelta(round(365 * record["hire_date"]) + 1)),
            "Exit Date": "",
            **fixed,
        }
        for at, record in enumerate(staff(count, seed, rated=True))
    ]


class Office:
    """A folder with a decision log, in which runs are made."""

    def __init__(self, folder, store, url=None):
        self.folder, self.store, self.out = folder, store, folder / "out"
        self.url = url or f"sqlite:///{folder}/data/log.db"
        self.file = folder / "staff.csv"

    def command(self, *arguments):
        settings = {"STAFFCAST_DATABASE_URL": self.url, "STAFFCAST_MODELS": str(self.store.root)}
        words = list(map(str, arguments))
        result = CliRunner().invoke(app, words, env=settings, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    def run(self, records, day=JANUARY, *options, task="attrition", by="department"):
        """The summary. One reason each, since these models have no explainer and are slow."""
        self.file.write_bytes(records if isinstance(records, bytes) else as_csv(records))
        reasons = () if "--reasons" in options else ("--reasons", 1)
        given = ("--as-of", day, "--out", self.out, *(("--by", by) if by else ()), *reasons)
        return json.loads(self.command("run", task, self.file, *given, "--json", *options).stdout)

    def workbooks(self):
        """Each workbook's rows, by its name without the ending."""
        return {path.stem: rows_of(path) for path in self.out.glob("*.xlsx")}

    def listed(self):
        return {row["employee_id"]: row for rows in self.workbooks().values() for row in rows}

    def files(self):
        return {path.name: path.read_bytes() for path in self.out.iterdir()}

    def page(self):
        return (self.out / "summary.html").read_text("utf-8")

    def logged(self):
        engine = open_database(self.url)
        with transaction(engine) as connection:
            count = connection.scalar(select(func.count(decisions.c.id)))
        engine.dispose()
        return count


def rows_of(path):
    headers, *rows = openpyxl.load_workbook(path).worksheets[0].values
    return [dict(zip(headers, row, strict=True)) for row in rows]
