from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from staffcast.decisions.runs.file_names import file_key, workbook_names
from staffcast.decisions.runs.folder import SUMMARY, replacing_run
from staffcast.errors import InputError


def write(out, text, *names, task="attrition"):
    with replacing_run(out, task, [SUMMARY, *names]) as drafts:
        for name in (SUMMARY, *names):
            (drafts / name).write_text(text)


def contents(out):
    return {path.name: path.read_text() for path in out.glob("[!.]*")}


def test_the_last_runs_files_go_and_nothing_else_does(tmp_path):
    write(tmp_path, "January", "Legal.xlsx", "Sales.xlsx")
    (tmp_path / "Legal in January.xlsx").write_text("January")
    (tmp_path / ".staffcast-draft-killed").mkdir()
    write(tmp_path, "February", "Sales.xlsx")
    assert contents(tmp_path) == {
        "Legal in January.xlsx": "January",
        "Sales.xlsx": "February",
        SUMMARY: "February",
    }
    [index] = tmp_path.glob(".*")
    assert "Sales" not in index.read_text()


@pytest.mark.parametrize(
    ("name", "why"), [("Legal.xlsx", "has been edited"), ("sales.XLSX", "is in the way")]
)
def test_what_a_person_wrote_is_never_overwritten_or_left_looking_current(tmp_path, name, why):
    write(tmp_path, "January", "Legal.xlsx")
    (tmp_path / name).write_text("my notes")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} {why}"):
        write(tmp_path, "February", "Sales.xlsx")
    assert contents(tmp_path) == before


def test_one_task_does_not_replace_the_others_files(tmp_path):
    write(tmp_path, "attrition")
    with pytest.raises(InputError, match="another --out"):
        write(tmp_path, "performance", task="performance")


def test_ctrl_c_among_the_renames_lets_them_finish(tmp_path, monkeypatch):
    write(tmp_path, "January", "A.xlsx", "B.xlsx")
    rename, interruptions = Path.replace, [KeyboardInterrupt]

    def interrupted(draft, target):
        if draft.name == "B.xlsx" and interruptions:
            assert contents(tmp_path) == {"A.xlsx": "February"}  # as a kill would leave it
            raise interruptions.pop()
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, "February", "A.xlsx", "B.xlsx")
    assert contents(tmp_path) == dict.fromkeys(["A.xlsx", "B.xlsx", SUMMARY], "February")
    write(tmp_path, "March")
    assert contents(tmp_path) == {SUMMARY: "March"}


@given(st.lists(st.none() | st.text("aAé./\\ :-_~$\0\n李", min_size=1), unique=True))
@example(["nul", "COM1.x", "(blank)", None, "李" * 200, "李" * 201, ".", "..", "a\u202eb"])
def test_workbook_names_are_safe_and_distinct(values):
    names = workbook_names(values)
    assert len(set(map(file_key, names))) == len(values)
    for name in names:
        assert name.isprintable() and len(name.encode()) < 140
        assert not set(name) & set('<>:"/\\|?*') and name[0] not in ".-~ "
        assert name.split(".")[0].lower() not in ("nul", "com1")


def test_a_shared_name_does_not_depend_on_the_order_of_the_rows():
    assert workbook_names(["A/B", "A:B"]) == workbook_names(["A:B", "A/B"])[::-1]
    assert workbook_names(["Köln", "R&D / QA"]) == ["Köln.xlsx", "R&D - QA.xlsx"]
