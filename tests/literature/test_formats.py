import gzip
import io
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from literature.citations import Citation, Deletion, Heading, Term
from literature.formats import CitationFileError, files, pubmed_xml, read_citations

ARTICLE = """<PubmedArticle><MedlineCitation><PMID Version="1">7</PMID>
<DateCompleted><Year>2010</Year></DateCompleted>
<Article><Journal><JournalIssue><PubDate><MedlineDate>Winter 1998-1999</MedlineDate></PubDate></JournalIssue>
</Journal><ArticleTitle>Gout and <i>uric</i> acid.</ArticleTitle>
<Abstract><AbstractText Label="AIM">CO<sub>2</sub> &lt; <mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML">
 <mml:mi>x</mml:mi>
 <mml:mn>2</mml:mn></mml:math> rose.</AbstractText><AbstractText Label="RESULT">It fell.</AbstractText>
<CopyrightInformation>Someone's.</CopyrightInformation></Abstract>
<AuthorList CompleteYN="N"/>
<PublicationTypeList><PublicationType UI="D016428">Journal Article</PublicationType></PublicationTypeList>
</Article><CommentsCorrectionsList><CommentsCorrections RefType="RetractionOf"><PMID>8</PMID>
</CommentsCorrections></CommentsCorrectionsList>
<MeshHeadingList><MeshHeading><DescriptorName UI="D006073" MajorTopicYN="N">Gout</DescriptorName>
<QualifierName UI="Q000097" MajorTopicYN="Y">blood</QualifierName></MeshHeading></MeshHeadingList>
<OtherAbstract><AbstractText>La goutte.</AbstractText></OtherAbstract></MedlineCitation></PubmedArticle>"""
AUTHORED = ARTICLE.replace('<AuthorList CompleteYN="N"/>', "<AuthorList><Author/></AuthorList>")
EXPECTED = Citation(
    "7",
    7,
    1998,
    "Gout and uric acid.",
    "CO2 < x2 rose. It fell.",
    (Heading("D006073", "Gout", False, (Term("Q000097", "blood", True),)),),
    (Term("D016428", "Journal Article"),),
)
MEDLINE = """PMID- 7
DP  - 1998 Dec-1999 Jan
TI  - Gout and
      uric acid.
PT  - Retracted Publication
MH  - Gout/*prevention &
      control
MH  - *Uric Acid
"""


def article_set(*records):
    return f"<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "citations"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_citations(path))

    return read


def test_xml_gives_every_field_and_deletions_in_order(read):
    deletion = "<DeleteCitation><PMID>7</PMID><PMID>9</PMID></DeleteCitation>"
    assert read(article_set(ARTICLE, deletion)) == [EXPECTED, Deletion("7"), Deletion("9")]
    assert EXPECTED.headings[0].major


@pytest.mark.parametrize("encode", [lambda text: gzip.compress(text.encode()), lambda t: t.encode("utf-16")])
def test_xml_may_be_gzipped_or_utf16(read, encode):
    assert read(encode(article_set(AUTHORED))) == [EXPECTED]


@pytest.mark.parametrize(("old", "new"), [("RetractionOf", "RetractionIn"), ("D016428", "D016441")])
def test_retractions_are_matched_by_id(read, old, new):
    assert read(article_set(ARTICLE.replace(old, new)))[0].retracted


@settings(max_examples=40, derandomize=True, deadline=None)
@given(block=st.integers(1, 3000), authored=st.lists(st.booleans(), max_size=4))
def test_cutting_unread_elements_changes_nothing_at_any_block_size(block, authored):
    content = article_set(*(AUTHORED if flag else ARTICLE for flag in authored)).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pubmed_xml, "BLOCK_BYTES", block)
        assert list(pubmed_xml.read_pubmed_xml(io.BytesIO(content))) == [EXPECTED] * len(authored)


def test_a_tag_inside_cdata_is_text(read):
    [citation] = read(article_set(AUTHORED.replace("It fell.", "<![CDATA[<AuthorList>]]>")))
    assert citation.abstract.endswith("<AuthorList>")


def test_neither_dtds_nor_entities_are_opened(read, tmp_path):
    (tmp_path / "broken.dtd").write_text("<!not a DTD")
    (tmp_path / "other.txt").write_text("outside")
    doctype = (
        f'<!DOCTYPE PubmedArticleSet SYSTEM "{tmp_path}/broken.dtd" '
        f'[<!ENTITY x SYSTEM "{tmp_path}/other.txt">]>'
    )
    [citation] = read(doctype + article_set(ARTICLE.replace("It fell.", "&x;")))
    assert "outside" not in citation.abstract


@pytest.mark.parametrize("join", ["\n", "", "\n\n\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_medline_as_people_save_and_join_it(read, join, newline):
    first, second = read(("\ufeff" + MEDLINE + join + MEDLINE.replace("- 7", "- 8")).replace("\n", newline))
    assert (first.id, second.id) == ("7", "8")
    assert (first.year, first.title, first.retracted) == (1998, "Gout and uric acid.", True)
    assert first.headings == (
        Heading(None, "Gout", False, (Term(None, "prevention & control", True),)),
        Heading(None, "Uric Acid", True),
    )


def test_json_lines_take_nulls_and_data_frame_numbers(read):
    lines = [{"id": "a", "pmid": None, "mesh": None}, {"PMID": 7.0, "year": 1999.0, "mesh": ["Gout"]}]
    assert read("\n\n".join(map(json.dumps, lines))) == [
        Citation("a"),
        Citation("7", 7, 1999, headings=(Heading(None, "Gout"),)),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "not PubMed XML"),
        ("<html><body>Not found</body></html>", "is a <html>"),
        ('<?xml version="1.0"?>', "cut short"),
        (article_set(ARTICLE)[:-30], "cut short"),
        (gzip.compress(article_set(ARTICLE).encode(), mtime=0)[:-30], "cut short"),
        (article_set("<PubmedArticle/>"), "no PMID"),
        ('{"id": 1}\n{"id": ', "line 2"),
        ('{"title": "x"}', "needs an `id`"),
        ('{"id": 1, "mesh": "Gout"}', "list of heading names"),
        ('{"id": 1, "year": "soon"}', "not a year"),
        ("PMID- seven\n", "not a PMID"),
        (b"PMID- 7\nTI  - M\xe9ni\xe8re\n", "not UTF-8"),
        ('{"title": "' + "x" * files.MAX_LINE, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_named_with_the_cause(read, content, message):
    with pytest.raises(CitationFileError, match=f"^citations.*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("biopython/pubmed1.xml", 2),
        ("biopython/pubmed6.xml", 1),
        ("biopython/pubmed7.xml", 1),
        ("biopython/pubmed_result2.txt", 4),
        ("nbib/pubmed-balloongui-set.nbib", 75),
        ("nbib/pmc_medlars.txt", 5),
        ("pubmed-search-agent/efetch_no_abstract.xml", 1),
    ],
)
def test_recordings(shared_data, name, count):
    citations = list(read_citations(shared_data / "eutils" / name))
    assert len({citation.pmid for citation in citations}) == count
    assert all(c.pmid and c.title and c.year and "\n" not in c.abstract for c in citations)


def test_a_book_chapter(shared_data):
    [chapter] = read_citations(shared_data / "eutils/metapub/sample_article_20301577.xml")
    assert (chapter.pmid, chapter.title, chapter.year) == (20301577, "CACNA1C-Related Disorders", 2006)


def test_a_real_update_file(shared_data):
    records = read_citations(shared_data / "literature/pubmed21n1298.xml.gz")
    kinds = Counter("deleted" if isinstance(r, Deletion) else r.retracted for r in records)
    assert kinds == {"deleted": 20, False: 20_784, True: 4}
