"""MIR's terms in a clinician's words."""

from mir_web.analyses.models import DataCheck, Rule, Verdict

SOURCES = {"pubmed": "PubMed", "library": "This server’s library", "sample": "The bundled sample"}
SYSTEMS = {"ICD9CM": "ICD-9-CM", "ICD10CM": "ICD-10-CM", "SNOMED": "SNOMED CT", "CCS": "CCS", "MESH": "MeSH"}
VERDICTS = {
    Verdict.PROBABLE.value: "Little is published on the pair, yet other concepts bridge it",
    Verdict.UNDETERMINED.value: "The literature cannot say either way",
    Verdict.OBVIOUS.value: "Already known, or forced by coding",
    Verdict.SPURIOUS.value: "The data or the literature does not bear it out",
    Verdict.PENDING.value: "Not judged yet",
}
REASONS = {
    "coding": "Forced by coding",
    "vocabulary": "Related in MeSH",
    "literature": "In the literature",
    "bridge": "Bridged",
    "confounded": "Confounded",
    "chance": "May be chance",
    "unexplained": "Unexplained",
    "no_link": "No link found",
    "unlinked": "No MeSH concept",
    "thin_literature": "Too few citations",
}
DATA_CHECKS = {
    DataCheck.HOLDS.value: "The association survives adjustment, and correction for every rule searched.",
    DataCheck.ADDS_NOTHING.value: "A shorter rule holds, and the extra items add nothing to it.",
    DataCheck.TOO_FEW.value: "There are too few cases for the test to have seen even a strong effect.",
    DataCheck.CHANCE.value: "Among so many rules searched, one this strong could arise by chance.",
}
KINSHIPS = {
    "same": "Same heading: both sides stand for one concept.",
    "ancestor": "Ancestor and descendant: one side is above the other.",
    "siblings": "Siblings: the two sides share an ancestor.",
    "see_also": "See also: MeSH refers from one side to the other.",
    "new": "New: MeSH’s structure does not relate the two sides.",
}
CONFOUNDERS = {"age_and_sex": "age and sex", "diagnoses": "the number of diagnoses"}


def data_check_sentence(rule: Rule) -> str:
    if rule.data_check != DataCheck.CONFOUNDED:
        return DATA_CHECKS.get(rule.data_check, "")
    fate = "reverses" if rule.reversed else "no longer passes the test"
    cause = CONFOUNDERS.get(rule.confounder, "confounders")
    cause = "the number of headings" if rule.analysis.cohort.of_citations else cause
    return f"After adjustment for {cause}, the association {fate}."
