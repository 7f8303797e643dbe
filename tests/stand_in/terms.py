"""PubMed's query language: tagged phrases, parentheses, and Booleans that run left to right."""

import re

from pyroaring import BitMap

_TOKEN = re.compile(r'\s*(?:(AND|OR|NOT)\b|([()])|("[^"]*"|\w+)\[([^\]]+)\])')
_TAG_NAMES = {"mh": "MeSH Terms", "tiab": "Title/Abstract", "pt": "Publication Type", "sb": "Filter"}
_OPERATIONS = {"AND": BitMap.intersection, "OR": BitMap.union, "NOT": BitMap.difference}


class Term:
    """A term, run: `pmids`, `translation`, and the phrases `not_found`.

    With `vanish`, an unknown phrase leaves the query, which widens an AND; otherwise it matches nothing.
    With `lose_group`, the first parenthesis is lost although its phrases exist.
    """

    def __init__(self, text, corpus, *, vanish, lose_group=False):
        if _TOKEN.sub("", text).strip():
            raise ValueError("untagged words or stray punctuation")
        self._tokens = iter(_TOKEN.findall(text))
        self._corpus, self._vanish, self._lose_group = corpus, vanish, lose_group
        self.not_found, self.lost = [], []
        self.pmids, self.translation = self._expression() or (BitMap(), text)

    def _expression(self, *, lose=False):
        result, operator = None, None
        for boolean, parenthesis, phrase, tag in self._tokens:
            if parenthesis == ")":
                break
            if boolean:
                operator = boolean
                continue
            if parenthesis:
                lose_this, self._lose_group = self._lose_group, False
                operand = self._expression(lose=lose_this)
                operand = operand and (operand[0], f"({operand[1]})")
            elif lose:
                self.lost.append(f"{phrase}[{tag}]")
                operand = None
            else:
                operand = self._phrase(phrase, tag)
            if operand and result:
                result = _OPERATIONS[operator](result[0], operand[0]), f"{result[1]} {operator} {operand[1]}"
            else:
                result = result or operand
        return result

    def _phrase(self, phrase, tag):
        pmids = self._corpus.matching(phrase, tag)
        if pmids is None:
            raise ValueError(f"no field {tag}")
        if not pmids:
            self.not_found.append(f"{phrase}[{tag}]")
            if self._vanish:
                return None
        return pmids, f"{phrase.lower()}[{_TAG_NAMES[tag]}]"
