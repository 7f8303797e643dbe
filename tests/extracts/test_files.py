"""The same table, as people and programs save it, and files that are refused."""

import bz2
import gzip
import io
import tempfile
import zipfile
from datetime import date

import polars as pl
import pytest
import xlsxwriter

from miner.extracts import ExtractTooLargeError, UnreadableExtractError, limits, read_extract, scanning
from tests.extracts.views import ages, baskets, dates, sexes

CLEAN = """\
patient_id,visit_date,age,sex,diagnosis
1,2020-01-15,54,F,Ménière's disease
1,2020-01-15,54,F,"Diabetes, type 2"
2,2021-11-03,61.5,M,Ménière's disease
"""
EXPECTED = (
    [["Diabetes, type 2", "Ménière's disease"], ["Ménière's disease"]],
    ["2020-01-15", "2021-11-03"],
    [54, 61.5],
    ["female", "male"],
)


def seen(reading):
    return baskets(reading), dates(reading), ages(reading), sexes(reading)


def separated(separator):
    return CLEAN.replace(",", separator).replace(f"Diabetes{separator}", "Diabetes,")


def dated(first, second):
    return CLEAN.replace("2020-01-15", first).replace("2021-11-03", second)


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return saved.getvalue()


def parquet(frame):
    saved = io.BytesIO()
    frame.write_parquet(saved)
    return saved.getvalue()


TYPED = pl.read_csv(CLEAN.encode(), try_parse_dates=True)
SAVED = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "semicolons and decimal commas": "sep=;\n" + separated(";").replace("61.5", "61,5"),
    "tabs": separated("\t"),
    "pipes": separated("|"),
    "spaces after commas": separated(", "),
    "names in words": CLEAN.replace("patient_id,visit_date,age", "Patient ID, VISIT DATE ,Age (years)"),
    "title": 'Clinic report,,,,\n"Exported\nby hand",2024-01-01\n\n' + CLEAN,
    "units and empty rows": CLEAN.replace("\n1", "\n,,years,,\n\n1", 1) + ",,,,\n  \n",
    "total": CLEAN + "Total,,169.5,,3\n",
    "joined files": CLEAN.replace("\n2,", "\n" + CLEAN.splitlines()[0] + "\n2,"),
    "ids as floats": CLEAN.replace("\n1,", "\n1.0,", 1),
    "word processor": CLEAN.replace("Ménière's", "Me\u0301nie\u0300re’s", 1),
    "day first": dated("15/01/2020", "03/11/2021"),
    "month first": dated("1/15/20 9:30 AM", "11/3/21 1:00 PM"),
    "dots": dated("15.01.2020", "03.11.2021"),
    "month names": dated("15JAN2020", '"November 3, 2021"'),
    "digits": dated("20200115", "20211103"),
    "unix seconds": dated("1579046400", "1635940000"),
    "unix milliseconds": dated("1579046400000", "1635940000000"),
    "serials": dated("43845", "44503.5"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "zip": zipped(
        **{"a/x.csv.gz": gzip.compress(CLEAN.encode()), "__MACOSX/a/._x.csv": "\0\5", "README.txt": "a b"}
    ),
    "lines in one column": workbook(Data=[[line] for line in CLEAN.splitlines()]),
    "lines in quotes": "".join(f'"{line}"\n' for line in CLEAN.replace('"', '""').splitlines()),
    "source line": CLEAN + "\nExported on 2024-01-01\n",
    "parquet": parquet(TYPED),
    "xlsx": workbook(About=[["Made in 2024"]], Data=[["Report"], [], TYPED.columns, *TYPED.rows()]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_copy_reads_like_the_clean_file(read, name):
    assert seen(read(SAVED[name])) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1251", "Сахарный диабет"),
        ("cp932", "糖尿病の疑い"),
        ("cp1252", "Ménière"),
        ("cp1252", "é"),
        ("gb18030", "高血压"),
        ("cp1252", "Behçet disease"),
    ],
)
def test_other_scripts_are_decoded(read, encoding, word):
    assert baskets(read(f"visit,diagnosis\n1,{word}\n2,{word}\n".encode(encoding))) == [[word]] * 2


def test_an_accent_far_down_the_file_is_decoded(read):
    extract = (
        "visit,diagnosis\n" + "1,chronic obstructive pulmonary disease\n" * 30_000 + "2,Ménière's disease\n"
    )
    assert baskets(read(extract.encode("cp1252")))[1] == ["Ménière's disease"]


@pytest.mark.parametrize("mark", [",", ".", " "])
def test_codes_grouped_in_thousands(read, mark):
    assert baskets(read(f'visit,dx\n1,"4{mark}019"\n1,"25{mark}000"\n2,486\n')) == [
        ["250.00", "401.9"],
        ["486"],
    ]


def test_a_workbook_holds_related_tables_or_baskets(read):
    book = workbook(
        Diagnoses=[["mrn", "dx"], [7, 401.9], [7, 38.9]], Patients=[["mrn", "dob"], [7, date(1950, 1, 2)]]
    )
    assert baskets(read({"a.xlsx": book})) == [["038.9", "401.9"]]
    assert read({"a.xlsx": book}).cohort.patients["birth_day"].to_list() == [-7304]
    assert baskets(read({"b.xlsx": workbook(Sheet=[["a", "b"], ["b"]])})) == [["a", "b"], ["b"]]


def test_parquet_may_hold_lists(read):
    frame = pl.DataFrame({"visit_id": [1, 2], "codes": [["I10", "E119"], ["I10"]]})
    assert baskets(read({"a.parquet": parquet(frame)})) == [["E11.9", "I10"], ["I10"]]


def test_a_visit_may_span_batches(read, monkeypatch):
    monkeypatch.setattr(scanning, "_BATCH_CELLS", 1)
    extract = "visit,dx\n" + "".join(
        f"{row // 3},{code}\n" for row, code in enumerate(["4019", "2724", "486"] * 1100)
    )
    assert baskets(read(extract)) == [["272.4", "401.9", "486"]] * 1100


def test_values_that_are_not_dates_are_pointed_out(read):
    reading = read("visit,date,dx\n1,2020-01-01,4019\n2,2020-02-30,4019\n3,2020-01-02,4019\n")
    assert dates(reading) == ["2020-01-01", None, "2020-01-02"]
    assert "row 3" in reading.report.remarks[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"visit,dx\n", "column names but no rows"),
        (bytes(range(256)) * 9, "not text"),
        (gzip.compress(CLEAN.encode())[:-20], "cut short"),
        (zipped(**{"a.csv": CLEAN})[:-30], "cut short"),
        (parquet(TYPED)[:-30], "cut short"),
        (zipped(**{"[Content_Types].xml": "<a/>"}), "not a workbook"),
        (zipped(**{"photo.png": "x"}), "holds no CSV"),
        (b'{"a": 1}', "JSON but not FHIR"),
        (b"visit,dx,age\n1,4019,50\n2,4019,2724,60\n", "Row 3 of extract.csv has more cells"),
        (b'visit,dx,age\n1,4019,50\n2,"4019,60\n3,486,70\n', "row 3 has a quotation mark"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(read, content, message):
    with pytest.raises(UnreadableExtractError, match=message):
        read(content)


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(**{"a.csv": content})])
def test_a_file_that_unpacks_to_too_much_is_refused(write, monkeypatch, tmp_path, pack):
    monkeypatch.setattr(limits, "HARMLESS_UNPACKED_BYTES", 1 << 20)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with pytest.raises(ExtractTooLargeError, match="unpacks to too much"):
        read_extract([write("packed", pack(b"visit,dx\n" + b"1,4019\n" * 1_000_000))])
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("MAX_UPLOAD_BYTES", CLEAN, "The extract is over"),
        ("MAX_COLUMNS", CLEAN, "over 1 columns"),
        ("MAX_ITEMS_PER_VISIT", CLEAN, "One visit holds 2 items"),
        ("MAX_ROWS", CLEAN, "over 1 rows"),
        ("MAX_SHEET_CELLS", SAVED["xlsx"], "reaches to cell E6"),
        ("MAX_FILES", zipped(**{"a.csv": CLEAN, "b.csv": CLEAN}), "over 1 files"),
        ("MAX_WORKBOOK_BYTES", SAVED["xlsx"], "too large a workbook"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_each_limit_is_held(read, monkeypatch, limit, content, message):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(ExtractTooLargeError, match=message):
        read(content)
