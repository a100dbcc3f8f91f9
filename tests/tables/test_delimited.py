import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.errors import InputError
from staffcast.tables import delimited
from staffcast.tables.reader import read_table

CLEAN = "Id,Name,Pay\n007,Zoë,1.5\n008,José,\n"
ROWS = [("007", "Zoë", "1.5"), ("008", "José", None)]


def rows_of(text):
    return read_table(text.encode()).people().frame.rows()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN.rstrip(),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n , ,\n")),
        f"```csv\n{CLEAN}```\n",
        "sep=^\n" + CLEAN.replace(",", "^"),
        "Staff report; March\nMade,today\n\n" + CLEAN,
        "Staff report,,\n,,\n" + CLEAN + "Total,,1.5\n\nConfidential and internal\n",
        CLEAN.replace("008", "Id,Name,Pay\n---,---,---\n008"),
        'Id,Name,Pay\n"007", "Zoë","1.5",\n"008","José","",\n',
    ],
)
def test_ordinary_ways_of_saving_give_the_same_table(text, encoding):
    frame = read_table(text.encode(encoding)).people().frame
    assert (frame.columns, frame.rows()) == (["Id", "Name", "Pay"], ROWS)


def test_commas_in_every_cell_do_not_hide_semicolons():
    assert rows_of("Export, March\na;b\n1,5;2,5\n3,5;4,5\n") == [("1,5", "2,5"), ("3,5", "4,5")]


def test_an_accent_far_down_decides_the_encoding():
    content = ("Id,Name\n" + "1,Ann\n" * 90_000 + "2,Zoë €\n").encode("cp1252")
    assert read_table(content).frame.row(-1) == ("2", "Zoë €")


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    table = read_table(b'Title\n\na,b,c\n1,"two\nlines",3\n\n4,5,6\n')
    assert table.row_numbers.to_list() == [4, 6]


def test_blank_and_repeated_headers_get_names_of_their_own():
    frame = read_table(b",a,a,b,,c,d,e\n0,1,2,,,3,4,5\n").frame
    assert frame.columns == ["column 1", "a (1)", "a (2)", "b", "c", "d", "e"]


@pytest.mark.parametrize("row", ["009,Smith, Secret,2", "009,Smith, Secret,", "009,Secret"])
def test_a_row_with_shifted_cells_is_named_and_not_quoted(row):
    content = (CLEAN + row + "\n010,Al,3\n").encode()
    with pytest.raises(InputError, match=r"Row 4 has \d cells where the header has 3") as error:
        read_table(content)
    assert "Secret" not in str(error.value)
    table = read_table(content, keep_faults=True)
    assert (table.frame.height, list(table.faults_by_position())) == (4, [2])


def test_a_writer_that_leaves_out_closing_blanks_is_understood():
    assert rows_of("a,b,c\n1,2\n3,4,5\n6,7\n8,9\n")[:2] == [("1", "2", None), ("3", "4", "5")]


def test_a_quote_that_never_closes_does_not_swallow_rows():
    with pytest.raises(InputError, match="Row 3 has a quote that never closes"):
        rows_of('a,b\n1,2\n3,"x\n4,y\n')


def test_two_stray_quotes_do_not_swallow_the_rows_between():
    with pytest.raises(InputError, match="Row 3 has a quote"):
        rows_of('a,b\n1,2\n3,"x\n4,y\n5,"z"\n')


def test_quotes_inside_a_cell_are_text():
    assert rows_of('a,b\n1,5" disk\n2,3" disk\n') == [("1", '5" disk'), ("2", '3" disk')]


@given(
    st.lists(st.tuples(*[st.text('ab ,;"\né', max_size=5)] * 2), max_size=12),
    st.sampled_from(",;\t"),
    st.integers(1, 60),
)
def test_cells_survive_wherever_the_blocks_are_cut(cells, separator, block):
    rows = [(str(at), *pair) for at, pair in enumerate(cells)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "one", "two"), *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "OPENING_ROWS", 1)
        patch.setattr(delimited, "_BLOCK_CHARACTERS", block)
        found = rows_of(text.getvalue())
    assert found == [tuple(cell.strip() or None for cell in row) for row in rows]


def test_subtotals_are_skipped_but_not_people_in_total_rewards():
    people = "Team,A,B,C,Pay\nTotal Rewards,1,2,3,40\n{}Sales,3,2,1,50\n{}"
    extras = "Subtotal,,,,40\n", "Total (2 people),,,,90\nExported by HR on 2026-12-31,,,,\n"
    assert rows_of(people.format(*extras)) == rows_of(people.format("", ""))
    assert len(rows_of(people.format(*extras))) == 2


def test_a_very_long_cell_is_read():
    assert rows_of(f"a,b\n1,{'x' * 131_200}\n2,y\n") == [("1", "x" * 131_200), ("2", "y")]


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("cp1251", "Пол"), ("cp932", "性別"), ("gbk", "性别"), ("windows-1250", "Płeć")],
)
@pytest.mark.parametrize("later", [None, "utf-8", "utf-8-sig", "utf-16"])
def test_a_named_encoding_is_used_unless_the_file_is_unicode(encoding, word, later):
    content = f"id,{word}\n1,2\n".encode(later or encoding)
    assert read_table(content, encoding=encoding).frame.columns == ["id", word]


@pytest.mark.parametrize("encoding", [None, "klingon", "base64", "", "utf-8"])
def test_what_cannot_be_decoded_names_the_option(encoding):
    with pytest.raises(InputError, match=r"--encoding.*\?encoding="):
        read_table("id,名前、\n1,2\n".encode("cp932"), encoding=encoding)


def test_blank_words_are_empty_cells_in_any_case():
    content = b"a,Unknown\n1,UNKNOWN\nunknown,Unknown team\n"
    frame = read_table(content, blanks=["Unknown"]).frame
    assert frame.to_dict(as_series=False) == {"a": ["1", None], "Unknown": [None, "Unknown team"]}


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ('Q1,Q2,Q3,Q4\nA,B,C,D\n"{""ImportId"":""QID1""}",x,x,x', "Q1 Q2 Q3 Q4"),
        ("Q1,Q2,Q3,Q4\nIs it fair?,Is it clear?,Is it kind?,Overall", "Q1 Q2 Q3 Q4"),
        (
            "StartDate,EndDate,Status,Q1\nStart Date,End Date,Status,Pay",
            "StartDate EndDate Status Q1",
        ),
        ("Respondent ID,Rate these,,Team\n,Pay,Hours,Response", "Respondent_ID Pay Hours Team"),
        ("Q1,Q2,Q3,Q4\nResponse,Response,Response,Open-Ended Response", "Q1 Q2 Q3 Q4"),
    ],
)
def test_a_survey_tools_extra_header_rows_are_not_people(header, names):
    table = read_table(f"{header}\n1,2,3,4\n5,4,3,2\n".encode())
    assert [name.replace(" ", "_") for name in table.frame.columns] == names.split()
    assert table.frame.rows() == [("1", "2", "3", "4"), ("5", "4", "3", "2")]
    assert table.row_numbers[0] == header.count("\n") + 2
