"""The way in: picks the judge for a method."""

from literature.claims import Judge, Records
from literature.options import JudgingOptions
from literature.sources import Source
from ontology.vocabulary import Vocabulary


def make_judge(
    source: Source, vocabulary: Vocabulary, options: JudgingOptions, records: Records | None = None
) -> Judge:
    """A judge remembers what it has looked up, so keep one for as long as the analysis runs."""
    source = within_years(source, options)
    if options.method == "calibrated":
        from literature.calibrated.judge import CalibratedJudge

        return CalibratedJudge(source, vocabulary, options)
    from literature.thesis.judge import ThesisJudge

    return ThesisJudge(source, vocabulary, options, records)


def within_years(source: Source, options: JudgingOptions) -> Source:
    return source if options.before is None else source.before(options.before)
