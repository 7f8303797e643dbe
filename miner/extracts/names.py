"""What columns and tables are called, by the conventions of surveys, claims and hospital systems.

Patterns match a name with its case, spaces and punctuation removed. A role's earlier patterns are surer.
"""

import re
import unicodedata
from enum import StrEnum
from functools import cache, lru_cache

from ontology.items import Kind


class Role(StrEnum):
    """What a column says about a row. Those that a user can set have the name of their mapping field."""

    PATIENT = "patient"
    VISIT = "visit"
    DATE = "date"
    AGE = "age"
    AGE_UNIT = "age_unit"
    AGE_YEAR = "age_year"
    BIRTH = "birth"
    SEX = "sex"
    END = "end"
    EVENT = "event"
    VERSION = "version"
    LABEL = "label"
    ROW_ID = "row_id"
    ANY_CODE = "any_code"
    ANY_ITEM = "any_item"
    NOTES = "notes"
    TEST = "test"
    RESULT = "result"
    MEASUREMENT = "measurement"


class Topic(StrEnum):
    """What a table's name says that it holds."""

    PROCEDURES = "procedures"
    MEDICATIONS = "medications"
    CONDITIONS = "conditions"
    VISITS = "visits"
    PATIENTS = "patients"
    UNKNOWN = "unknown"


KIND_OF = {Topic.PROCEDURES: Kind.PROCEDURE, Topic.MEDICATIONS: Kind.MEDICATION}

_ID = r"(ids?|identifier|nbr|nr|no|num|number|key|ref|sk)"
_WHEN = r"(date|datetime|dt|dtm|dttm|time|timestamp|day)"
_PERSON = r"(patient|pat|pt|subject|subj|person|member|mbr|bene|beneficiary|enrollee|participant|client)"
_VISIT = (
    r"(visit|encounter|enc|admission|admit|adm|claim|clm|stay|episode|spell|discharge|hospitali[sz]ation)"
)
_CONDITION = r"(diagnos[ie]s|diagnose|diags?|dgns|dx|icd|conditions?|problems?|diseases?|snomed|comorbidit)"
_UNIT = r"(in)?(years?|yrs?|months?|weeks?|days?)"

_ROLES = {
    Role.PATIENT: (
        rf"{_PERSON}{_ID}|id{_PERSON}|uniquepid|desynpufid|dupersid|enrolid|usubjid|(nrd)?visitlink",
        rf"{_PERSON}s?|patientcode|mrn|pid|eid|seqn|empi|hesid|nhs{_ID}|medicalrecord{_ID}",
        rf"(?!.*{_VISIT}).*(patient|person|subject|member).*{_ID}|.*(patid|mrn)",
    ),
    Role.VISIT: (
        rf"(visit|encounter|enc|hadm|visitoccurrence|patientunitstay){_ID}|id{_VISIT}",
        rf"{_VISIT}{_ID}|key(nis|nrd|ed|neds|kid)|epikey|csn|patenccsnid",
        rf"{_VISIT}|(transaction|basket|note|document)({_ID})|transaction|tid",
        r".*(visit|encounter|stay|claim)id",
        rf"(appointment|appt|consultation|attendance){_ID}",
    ),
    Role.ROW_ID: (r"id", rf"(study|record|rec|case|order|invoice|bill|account){_ID}|record|case"),
    Role.DATE: (
        rf"({_VISIT}|service|sr?vc|event|index|baseline|{_CONDITION}|onset|contact)?(start|from)?{_WHEN}(?<!^time)(?<!^day)"
        rf"|dateof({_VISIT}|service|diagnosis)|start|dos|intime|admi?date|epistart|datum|fecha",
        r"days?|(study|relative|rel)days?|days?(offset|since.*|from.*)|offset(days)?",
        rf"(chart|record|recorded|note|noted|entry|result|lab|order|measurement|observation){_WHEN}|.*start{_WHEN}",
        r"(?!.*(birth|death|dob|end|stop|thru|updat|export|modif|creat)).*date.*",
    ),
    Role.AGE: (
        rf"({_PERSON}|{_VISIT}|anchor|baseline|start)?age({_UNIT}|y|at.*)?|alter|edad",
        r"age(group|grp|band|range|bracket)",
    ),
    Role.AGE_UNIT: (r"age(units?|uom)|unitsforage", r"units?"),
    Role.AGE_YEAR: (r"anchoryear",),
    Role.BIRTH: (
        rf"{_PERSON}?(dob|birth{_WHEN}|dateofbirth|born|brthdtc?)|dobdt",
        r"yob|birthyear|birthyr|yearofbirth|dobyr",
    ),
    Role.SEX: (
        rf"({_PERSON}|birth|administrative)?(sex|gender|gndr)(code|cd|identcd|atbirth)?|geschlecht|sex[eo]",
        r"(is)?(fe)?male",
    ),
    Role.END: (
        rf"(futime|fu|followup(time)?|survival(time)?|survtime|timetoevent|tte)({_UNIT})?|{_UNIT}(of)?followup"
        rf"|(endof|last)(followup|contact|seen)({_WHEN})?|(followupend|followup|censor|censoring|exit){_WHEN}",
        rf"{_PERSON}?(dod|death{_WHEN}|dateofdeath)",
        rf"(time|duration)({_UNIT})?|timeto.+",
    ),
    Role.EVENT: (r"event|outcome|observed|.+event|incident.+", r"status|death|died|dead"),
    Role.VERSION: (
        rf"({_CONDITION}|code|coding|icddgns|prncpaldgns)*(version|ver|vrsn|system|revision|vocabulary)(cd|id|ind)?\d*",
        rf"({_CONDITION}|code)+(type|flag|indicator)",
    ),
    Role.LABEL: (
        rf"({_CONDITION}(9|10)?(cm)?|code|concept|item|long|drug|procedure)*"
        r"(description|descr|desc|title|label|display|term|meaning)",
        rf"({_CONDITION}(9|10)?|code|concept|item|drug|procedure)+(name|text|string)|short(title|desc|description)",
    ),
    Role.ANY_CODE: (r"(source|concept|item|event|local|read|clinical)?(codes?|cd)(list)?\d*",),
    Role.ANY_ITEM: (
        r"(items?|basket|products?|symptoms?|findings?|events?|concepts?|terms?)(name|list)?\d*|itemid",
        r"(chief|presenting)?complaints?\d*|reasons?(forvisit)?\d*|rfv\d",
    ),
    Role.NOTES: (
        r"(clinical|progress|discharge|free|full|report|note)?(notes?|text|transcription|narrative|summary|report)",
    ),
    Role.TEST: (
        r"(lab)?(test|lab|analyte|measure|measurement|variable|parameter|result|vital)(name)?",
        "description",
    ),
    Role.RESULT: (r"(lab|test)?(result|value|resultvalue|valuenum|valueasnumber)",),
    Role.MEASUREMENT: (
        r"bmi|bodymassindex|height(cm)?|weight(kg)?|waist|[sd]bp|(sys|dia)bp|(systolic|diastolic)(bp|bloodpressure)?"
        r"|heartrate|pulse|resprate|o2sat|temperature|hdl|ldl|(tot|total)?chol(esterol)?|triglycerides?"
        r"|(fasting)?glucose|hba1c|a1c|(serum)?creatinine|egfr|albumin|bilirubin|ha?emoglobin",
    ),
}

# The ranks that mean something more: two of END, one of DATE and one of AGE_UNIT.
DEATH, BARE_TIME, DAY_OFFSET, BARE_UNIT = 1, 2, 1, 1

_KINDS = {
    # "Kidney disease" is an item, and "Primary disease" a column of items.
    Kind.CONDITION: r".*(diagnos[ie]s|diagnose|diag|dgns|dx|icd|snomed).*|prognosis"
    r"|(primary|secondary|main|other|medical|chronic|health)?(condition|problem|disease|comorbidit(y|ie))s?"
    r"(code|cd|name|list|text|desc|description|conceptid|sourcevalue)?\d*",
    Kind.PROCEDURE: r".*(procedure|proccode|proccd|prcdr|hcpcs|cpt|opertn|icd10pcs).*"
    r"|(i10|icd9|icd10)?(pc|pr|proc|px)(code|cd)?\d*",
    Kind.MEDICATION: r"(drugs?|medications?|medicines?|meds?|rx|ndc|atc|rxnorm|rxcui)(name|code|cd|list)?\d*"
    r"|prodsrvcid",
}
# Columns that stand beside the diagnoses and are named after them.
_NOT_AN_ITEM = re.compile(
    rf"^(adm(?!in)|clmadm|raw|diagsc|apache|(pr|hd)diag|n(dx|pr|um|diag)|has|is[dc])|admit|adm$|referr|poa|presenton"
    rf"|visitreason|count|priority|rank|seq|order|position|version|vrsn|type|status|flag|offset|group|drg|pointer|ref\d|era"
    rf"|occurrence|chapter|source$|modifier|(?<!snome){_WHEN}\d*$|year|^age|age$|(?<!concept)(?<!srvc)id$"
    rf"|\d(3d|r)$|^dxccs|^total|ind$|sw\d*$"
)
_TOPICS = {
    Topic.PROCEDURES: r"procedure|hcpcs|cpt",
    Topic.MEDICATIONS: r"medication|prescription|drug|medrecon|^meds$|^rx",
    Topic.CONDITIONS: r"diagnos|condition|problem|^dx$|^diag$",
    Topic.VISITS: r"(visit|encounter|admission|stay|claim|episode)s?\d*$|visitoccurrence",
    Topic.PATIENTS: r"patient|person|people|member|beneficiar|demograph|subject",
}


@lru_cache(maxsize=1 << 16)
def squash(name: str) -> str:
    """`Patient ID`, `patient_id` and `PATIENTID` are one name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name))).casefold()


def family(name: str) -> str:
    """`dx01` and `dx15` are of one family."""
    return squash(name).rstrip("0123456789")


@cache
def _patterns(role: Role) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in _ROLES[role]]


def _plain(name: str) -> str:
    """The name without a note in brackets, as in `Age (years)`."""
    return squash(re.sub(r"(?<=.)[(\[].*[)\]]\s*$", "", name))


@lru_cache(maxsize=1 << 18)
def rank(role: Role, name: str) -> int | None:
    """How surely the name has that role: 0 is the surest, and None is not at all."""
    plain = _plain(name)
    if len(plain) > 64:
        return None
    return next((place for place, pattern in enumerate(_patterns(role)) if pattern.fullmatch(plain)), None)


def item_kind(name: str) -> Kind | None:
    """The kind of item that a column of this name lists."""
    plain = _plain(name)
    if len(plain) > 64 or _NOT_AN_ITEM.search(plain):
        return None
    kinds = (Kind.PROCEDURE, Kind.MEDICATION, Kind.CONDITION)
    return next((kind for kind in kinds if re.fullmatch(_KINDS[kind], plain)), None)


@lru_cache(maxsize=1 << 12)
def is_conventional(name: str) -> bool:
    """Whether a cell reads like the name of a column."""
    if not name[:1].isalpha() and not name.startswith(("#", "_")):
        return False
    if re.search(r"[,;|\t]", name) or rank(Role.AGE_UNIT, name) == BARE_UNIT:
        return False
    return item_kind(name) is not None or any(rank(role, name) is not None for role in Role)


def may_be_class(name: str) -> bool:
    """Whether a name that could be an id's is as often that of a kind of patient or visit."""
    bare = "pt|pat|member|adm|admit|admission|discharge|episode|stay|hospitali[sz]ation"
    return (
        re.fullmatch(rf"{bare}|.+(type|class|status|race|department|source){_ID}", _plain(name)) is not None
    )


def is_for_remarks(name: str) -> bool:
    return re.fullmatch(r"remarks?|comments?|notes?", _plain(name)) is not None


def topic(table_name: str) -> Topic:
    plain = squash(table_name)
    return next((topic for topic, pattern in _TOPICS.items() if re.search(pattern, plain)), Topic.UNKNOWN)
