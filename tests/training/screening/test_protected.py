# ruff: noqa: RUF001
import pytest

from staffcast_training.screening.protected import protected_kind
from tests.training.tables import checked, column, cycle, staff, uses

HEADERS = {
    "sex": "Geschlecht|Género|GenderID|SEX_CD|Kön|Kjønn|Sukupuoli|Pohlaví|Nem|Φύλο|Пол|Стать|Płeć"
    "|Jenis Kelamin|लिंग|性別コード|성별|เพศ|الجنس|מין|Cinsiyeti|Giới tính|GESCH"
    "|Gender Information"
    "|What is your gender?",
    "age": "Âge|AgeBand|age at hire|Ålder|Ikä|Věk|Életkor|Vârsta|Yaş|Ηλικία|Возраст|Tuổi|Usia|आयु"
    "|อายุ|年齢|만나이|Età|العمر|גיל|Years to retirement|Over18",
    "birth date": "birthdate_key|Date de naissance|D.O.B.|Geb.-Datum|GBDAT|Fødselsdato|생년월일",
    "race": "RaceDesc|Cor/Raça|ETHNIC_GRP|Māori descent|Dân tộc|民族",
    "nationality": "Country of birth|NATIO|Uyruk|Work Permit|Mother Tongue|الجنسية",
    "marital status": "Estado Civil|MAR_STATUS|Medeni Durum|Steuerklasse|婚姻状况",
    "family status": "Family Status|NumChildren|Kinderzahl|Çocuk Sayısı|扶養人数|ANZKD",
    "religion": "Kirchensteuer|Agama|ศาสนา|Wyznanie",
    "health or disability": "has_disability|Disability Benefit|Leave Type|GdB|RQTH|PcD|장애여부"
    "|Niepełnosprawność|Do you have a disability that affects you in the workplace?",
    None: "average_hours|Manager|engagement|wage|stage|Usage|percentage|agent_level|grace_period"
    "|Essex|sales_indicator|peak_rank|target_nights|health_insurance|language|Parent Company"
    "|Job Family|Lead generation|Credit Union|Man hours|Work ethic|Contract kind|Verwalter"
    "|Connaissances|Antigüedad|Cidade|Società|Полная ставка|工龄|อายุงาน|आय|Health & Safety"
    "|Diversity & Inclusion|My manager cares about my health|Satisfaction with parental leave"
    "|I am treated fairly regardless of my age or gender|People of all races are respected here",
}


@pytest.mark.parametrize("kind", HEADERS)
def test_headers_are_known_in_any_case(kind):
    listed = HEADERS[kind].split("|")
    headers = [recase(header) for header in listed for recase in (str, str.upper, str.lower)]
    found = {header: protected_kind(column(header, [1, 2, 3])) for header in headers}
    assert found == dict.fromkeys(headers, kind)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["M", "F", "f", "X"], "sex"),
        (["м", "ж"], "sex"),
        (["Männlich", "weiblich"], "sex"),
        (["Erkek", "Kadın"], "sex"),
        (["Single", "Married", "Divorced", "Other"], "marital status"),
        (["已婚", "未婚"], "marital status"),
        (["Asian", "White", "Black or African American"], "race"),
        (["Under 25", "25-34", "35-44", "45-54", "55+"], "age"),
        (["Active", "Active", "Maternity Leave"], "family status"),
        (["Midwife", "Maternity Nurse"], None),
        (["0-10", "11-20", "21-30", "31-50"], None),
        (["H", "M", "L"], None),
        (["White", "Blue"], None),
    ],
)
def test_values_are_known_under_any_header(cells, kind):
    assert protected_kind(column("field 7", cells)) == kind


@pytest.mark.parametrize(
    ("header", "cells", "kind"),
    [
        ("Equal Opportunities - Disability", ["Y", "N"], "health or disability"),
        ("Inclusion: Ethnicity", ["A1", "B2", "C3"], "race"),
        ("Is the team member pregnant?", ["yes", "no"], "family status"),
        ("Gender as recorded by the employer", [1, 2], "sex"),
        ("Satisfaction with parental leave", ["Low", "Medium", "High"], None),
        ("I am treated fairly here whatever my age", ["yes", "no"], None),
    ],
)
def test_an_opinion_is_a_statement_or_is_given_on_a_scale(header, cells, kind):
    assert protected_kind(column(header, cells)) == kind


def test_a_header_in_an_unknown_script_is_left_out_until_allowed():
    table = staff(**{"სქესი": cycle(1, 2, 3), "部署": cycle(1, 2, 3), "Fläche m²": cycle(1, 2, 3)})
    assert list(uses(checked(table)).values())[-3:] == ["dropped", "input", "input"]
    assert uses(checked(table, allow=("სქესი",)))["სქესი"] == "input"
