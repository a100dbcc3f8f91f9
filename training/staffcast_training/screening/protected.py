"""Protected characteristics, known by a column's header or by its values."""

from staffcast.intake.vocabulary import Vocabulary
from staffcast.values.words import header_key
from staffcast_training.columns.column import Column

_BY_HEADER = {
    "sexual orientation": Vocabulary(stems="sexual sexuel lgbt transgender"),
    "sex": Vocabulary(
        "sex sexe sexo sesso genre genero genere male female woman women plec kon пол "
        "pronoun pronouns salutation anrede civilite",
        "gender geschlecht geslacht 性别 性別",
    ),
    "race": Vocabulary(
        "race raca raza razza rasse racial caste minority bame bipoc etnia etnica",
        "ethni etnicit hispanic latino indigenous aboriginal skincolo 民族",
    ),
    "birth date": Vocabulary(
        "dob yob born",
        "birth naissance geburt nacimiento nascimento nascita geboorte urodz рожден 出生",
        unless="place country city lieu geburtsort geburtsland lugar luogo",
    ),
    "age": Vocabulary(
        "age aged ages alter edad idade eta leeftijd wiek возраст generation",
        "altersgruppe lebensalter faixaetaria 年龄 年齢",
        unless="account ticket requisition leadgeneration revenue",
    ),
    "marital status": Vocabulary(
        "spouse widowed divorced marie casado",
        "marital married marriage civilstatus etatcivil estadocivil statocivile familienstand "
        "verheiratet burgerlijke matrimonial situationfamil 婚姻",
    ),
    "family status": Vocabulary(
        "children kids child dependents dependants enfants kinder hijos filhos figli kinderen",
        "pregnan maternity paternity parental enceinte grossesse schwanger elternzeit embaraz "
        "gravid zwanger familystatus familysituation",
    ),
    "religion": Vocabulary("faith creed", "religi konfession godsdienst 宗教"),
    "nationality": Vocabulary(
        "visa",
        "nationalit nacionalidad nazionalit citizen citoyen ciudadan cittadin staatsang "
        "nationalorigin countryoforigin immigra birth naissance geburts nacimiento nascita 国籍",
    ),
    "health or disability": Vocabulary(
        "pcd fmla",
        "disabilit disabled handicap behinder discapacidad deficiencia mentalhealth leavetype "
        "typeofleave absencetype absencereason reasonforabsence",
    ),
    "state of health": Vocabulary(
        "health sante salud saude illness sick",
        "diagnos gesundheit medicalcondition medicalleave healthcondition healthstatus sickleave "
        "sickdays krankheit",
        unless="insurance plan benefit care team account customer",
    ),
    "veteran status": Vocabulary(stems="veteran military"),
    "union or political membership": Vocabulary(
        "union sindicato sindical", "unionmember gewerkschaft syndica political"
    ),
    "diversity": Vocabulary(stems="diversity diversite diversidad"),
}

_BY_VALUES = {
    "sex": "m f male female man woman men women nonbinary homme femme masculin feminin "
    "mannlich weiblich divers masculino femenino feminino hombre mujer homem mulher maschio "
    "femmina uomo donna vrouw mr mrs ms miss herr frau 男 女",
    "race": "white black asian caucasian hispanic latino latina latinx africanamerican "
    "blackorafricanamerican hispanicorlatino twoormoreraces nativeamerican pacificislander "
    "americanindianoralaskanative branca preta parda amarela indigena",
    "marital status": "single married divorced widowed separated celibataire marie mariee "
    "divorce divorcee veuf veuve ledig verheiratet geschieden verwitwet soltero soltera solteiro "
    "solteira casado casada divorciado divorciada viudo viuvo celibe nubile sposato gehuwd",
    "religion": "christian catholic protestant muslim islam jewish hindu buddhist sikh atheist "
    "agnostic katholisch evangelisch",
    "sexual orientation": "heterosexual straight gay lesbian bisexual homosexual",
    "age": "boomer boomers babyboomer babyboomers genx geny genz millennial millennials",
}
_ENOUGH = 0.6  # the rest may be "other" or "prefer not to say"


def protected_kind(column: Column) -> str | None:
    for kind, vocabulary in _BY_HEADER.items():
        if vocabulary.found_in(column.header):
            return kind
    words = {text: header_key(text) for text in column.sample}
    for kind, listed in _BY_VALUES.items():
        known = set(listed.split())
        hits = {text: word for text, word in words.items() if word in known}
        if len(set(hits.values())) >= 2 and column.share(hits.get) >= _ENOUGH:
            return kind
    return None
