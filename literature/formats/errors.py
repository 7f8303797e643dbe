from ontology.errors import MirError


class CitationFileError(MirError):
    """A citation file that is damaged, cut short or in no format that MIR reads."""
