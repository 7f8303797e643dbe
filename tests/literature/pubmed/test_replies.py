import pytest

from literature.pubmed.queries import Phrase, Search
from literature.pubmed.replies import BadReplyError, parse_citations, parse_search


@pytest.fixture
def recorded(shared_data):
    return lambda name: (shared_data / "eutils" / name).read_bytes()


def test_the_count_is_complete_though_the_list_is_not(recorded):
    reply = parse_search(recorded("biopython/esearch1.xml"))
    assert (reply.count, len(reply.pmids), reply.pmids[0], reply.warned) == (63, 20, 41282813, False)


def test_the_count_is_not_that_of_a_term_in_the_translation_stack(recorded):
    assert parse_search(recorded("pubmed-search-agent/esearch_basic.xml")).count == 24268


def test_a_search_of_all_fields_is_noticed(recorded):
    assert parse_search(recorded("pubmed-search-agent/esearch_basic.xml")).loosened


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("biopython/esearch8.xml", "abcXYZ"),
        ("pubmed-search-agent/esearch_zero_results.xml", "zzzzqwertynonesiste12345"),
    ],
)
def test_phrases_not_found_are_recognised(recorded, name, text):
    reply = parse_search(recorded(name))
    search = Search(((Phrase(text, "tiab"), Phrase("gout", "tiab")),))
    assert (reply.count, reply.warned, reply.unknown_phrases(search)) == (0, True, (f'"{text}"[tiab]',))


@pytest.mark.parametrize("name", ["pubmed-search-agent/esearch_error.xml", "biopython/epost2.xml"])
@pytest.mark.parametrize("parse", [parse_search, parse_citations])
def test_an_error_is_not_a_zero(recorded, name, parse):
    with pytest.raises(BadReplyError):
        parse(recorded(name))


def test_no_beginning_of_a_reply_passes_for_the_whole(recorded):
    for parse, name, step in [
        (parse_search, "biopython/esearch1.xml", 7),
        (parse_citations, "pubmed-search-agent/efetch_batch.xml", 997),
    ]:
        body = recorded(name).rstrip()
        assert parse(body)
        for length in range(0, len(body), step):
            with pytest.raises(BadReplyError):
                parse(body[:length])
