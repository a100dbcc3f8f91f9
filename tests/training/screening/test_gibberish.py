# ruff: noqa: RUF001
import pytest

from staffcast.errors import InputError
from staffcast_training.screening.gibberish import is_gibberish
from tests.training.tables import checked, cycle, staff, uses

TEXTS = {
    "cp1250": "Płeć PŁEĆ Dział Sprzedaż Věk Oddělení Mężczyzna Łódź Nő Narodowość Vârstă",
    "cp1251": "Пол Возраст м Да Стать Бухгалтерия",
    "cp1253": "Φύλο Ηλικία",
    "cp1254": "Yaş Satış Doğum Kadın",
    "cp1255": "מין גיל דת",
    "cp1256": "الجنس العمر",
    "cp874": "เพศ อายุ",
    "cp1257": "Amžius",
    "cp850": "Âge Kön Género",
    "mac_roman": "Género",
    "euc_jp": "性別",
    "iso2022_jp": "性別",
    "gbk": "性别 年龄 男 女 销售 婚姻状况",
    "big5": "性別 年齡 部門",
    "cp932": "性別 年齢 男 営業 チーム",
    "cp949": "성별 나이 부서",
    "utf-8": "Âge Département Größe Função GÉNERO Età l’an Пол Płeć Tuổi 性别 男 เพศ גיל",
}
REAL = (
    "Département|Créée le|ÉTÉ|À côté|QUALITÉ\xa0:|«\xa0qualité\xa0»|Œuvre|L’HAŸ|l´équipe|Größe"
    "|Füße|„Spaß“|Fläche (m²)|m³/h|€/m²|AÇÕES|«MANHÃ»|SÃO PAULO|Conceição|Nº de años|NºEmpleado"
    "|1ª|¿Área?|¡Éxito!|Þjónusta|þýðing|Íþróttir|ÓÞÆGINDI|Það|þú|Ísafjörður|Hääyö|Jäätelö|Ærø"
    "|Ø|Årsløn|Växjö|°C|µm|½ day|£20k–£30k|Qualité¹|Nestlé®|Città|Sì|Üçüncü|Žilina|Úžice|Płeć"
    "|Россия|性别|Giới tính"
)


def read_as_western(text, encoding):
    """Windows gives the five bytes that its code page lacks as control characters."""
    raw = text.encode(encoding)
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in raw)


@pytest.mark.parametrize("encoding", TEXTS)
def test_text_in_another_encoding_is_gibberish(encoding):
    misread = [read_as_western(word, encoding) for word in TEXTS[encoding].split()]
    assert [text for text in misread if not is_gibberish(text)] == []


def test_real_text_is_not():
    rightly_read = [word for words in TEXTS.values() for word in words.split()]
    assert list(filter(is_gibberish, [*REAL.split("|"), *rightly_read])) == []


def test_a_header_is_refused_before_an_option_misses_its_column():
    table = staff(Ïîë=cycle(1, 2, 3))
    with pytest.raises(InputError, match=r"'Ïîë' comes out as gibberish.*--encoding"):
        checked(table, audit=("Пол",))
    assert uses(checked(table, drop=("Ïîë",)))["Ïîë"] == "dropped"


def test_labels_are_refused_without_being_repeated():
    table = staff(site=cycle("Bern", "ZÃ¼rich", "Basel"))
    with pytest.raises(InputError, match=r"Column site, row 3: .*--encoding") as error:
        checked(table)
    assert "rich" not in str(error.value)
    assert uses(checked(table, allow=("site",)))["site"] == "input"


def test_a_misread_name_in_a_column_that_is_left_out_does_no_harm():
    assert uses(checked(staff(Surname=cycle("MÃ¼ller", "Vemt"))))["Surname"] == "dropped"
