"""Storing mined rules, and the items that they hold."""

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import polars as pl
from django.db import models

import miner.cohort
from mir_web.analyses.items import describe_items
from mir_web.analyses.judging import start_judging
from mir_web.analyses.models import Analysis, AnalysisItem, Rule, RuleItem
from mir_web.analyses.ranking import ranked
from mir_web.bulk import BATCH_ROWS, insert_rows, settle
from mir_web.home import current_vocabulary
from mir_web.indexing.shares import classify
from mir_web.jobs.steps import Work, row_of
from ontology.errors import MirError

# Nobody reviews this many, and judging them would take PubMed for days. `mir mine` has no such limit.
MOST_RULES = 500_000

FIELDS = {field.attname: field for field in Rule._meta.concrete_fields if not field.primary_key}


class TooManyRulesError(MirError):
    pass


def check_rule_count(count: int) -> None:
    if count > MOST_RULES:
        raise TooManyRulesError(
            f"These thresholds give {count:,} rules, and an analysis holds at most {MOST_RULES:,}. "
            "Raise --min-count or --min-confidence, or lower --max-length."
        )


def store_rules(
    work: Work[Analysis],
    cohort: miner.cohort.Cohort,
    rules: pl.DataFrame,
    *,
    total: int | None = None,
    concepts: Mapping[str, Sequence[str]] | None = None,
    **fields: Any,
) -> None:
    """Finish a mining step: store its rules in one transaction, set the analysis's `fields`, start judging.

    `rules` has the columns of `Rule` that are known, `shorter` as a row of the frame, and optionally
    `strength` to rank by. Any other column goes into `details`. `cohort` holds the items that the rules name,
    and `total` is what their counts are out of, if not its visits. `concepts` links items by their keys,
    in place of the cohort's own links.
    """
    check_rule_count(len(rules))
    analysis = work.job
    work.report("Storing rules")
    keys = set(pl.concat([rules["antecedent"].explode(), rules["consequent"].explode()]).drop_nulls())
    items = describe_items(analysis, cohort, keys, concepts or {})
    sides = zip(rules["antecedent"].to_list(), rules["consequent"].to_list(), strict=True)
    classes = classify(current_vocabulary(), sides, {item.key: item.concepts for item in items})
    rules = rules.with_columns(kinship=pl.Series(classes, dtype=pl.String))
    rules = _filled(
        rules, extras=[name for name in rules.columns if name not in {*FIELDS, "shorter", "strength"}]
    )
    by_key = {item.key: item.as_item() for item in items}
    rules = ranked(rules, by_key, total=total or len(cohort.visits), of_patients=cohort.documents is None)
    rows = _as_rows(rules, {item.key: item.name for item in items})
    with work.finishing():
        AnalysisItem.objects.bulk_create(items, batch_size=1000)
        ids = _insert_rules(analysis, rows)
        item_id = pl.col("key").replace_strict({item.key: item.pk for item in items}, return_dtype=pl.Int64)
        for side in ("antecedent", "consequent"):
            members = rules.select(rule_id=ids, key=side).explode("key").drop_nulls()
            _insert(RuleItem, members.select("rule_id", item_id=item_id, in_antecedent=side == "antecedent"))
        counts = {"visit_count": len(cohort.visits), "patient_count": cohort.visits["patient"].n_unique()}
        row_of(analysis).update(**{"mined": True, "rule_count": len(rules), **counts, **fields})
        start_judging(analysis)
    if len(rules) > BATCH_ROWS:
        settle(Rule, RuleItem, AnalysisItem)


def _filled(rules: pl.DataFrame, *, extras: Sequence[str]) -> pl.DataFrame:
    """Every column of `Rule` that the search leaves out gets the field's default."""
    rules = rules.with_columns(
        pl.col(pl.Enum, pl.Categorical).cast(pl.String), pl.col(pl.Float64).fill_nan(None)
    )
    if extras:
        rules = rules.with_columns(details=pl.struct(extras).struct.json_encode())

    def filled(name: str, field: "models.Field[Any, Any]") -> pl.Expr:
        default = field.get_default()
        default = json.dumps(default) if isinstance(default, list | dict) else default
        if name not in rules.columns:
            return pl.lit(default).alias(name)
        return (
            pl.col(name)
            if default is None or rules[name].dtype.is_nested()
            else pl.col(name).fill_null(default)
        )

    rules = rules.with_columns(filled(name, field) for name, field in FIELDS.items() if name != "number")
    optional = {"shorter": pl.lit(None, pl.Int64), "strength": pl.col("adjusted_or_low").cast(pl.Float64)}
    return rules.with_columns(
        **{name: value for name, value in optional.items() if name not in rules.columns}
    )


def _as_rows(rules: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    sides = {}
    for side in ("antecedent", "consequent"):
        keys = rules[side].to_list()
        sides[side] = [json.dumps(each) for each in keys]
        sides[f"{side}_names"] = [json.dumps([names[key] for key in each]) for each in keys]
    sides["shorter_antecedent"] = [
        each and json.dumps(each) for each in rules["shorter_antecedent"].to_list()
    ]
    return rules.with_columns(pl.DataFrame(sides, schema=dict.fromkeys(sides, pl.String)))


def _insert_rules(analysis: Analysis, rows: pl.DataFrame) -> pl.Series:
    """Returns the keys in order. Shorter rules go in first, so that longer ones can point at them."""

    def keys() -> pl.Series:
        return pl.Series(list(analysis.rules.order_by("number").values_list("pk", flat=True)), dtype=pl.Int64)

    rows = rows.with_columns(analysis_id=analysis.pk)
    own, longer = rows.filter(pl.col("shorter").is_null()), rows.filter(pl.col("shorter").is_not_null())
    _insert(Rule, own.select(*FIELDS))
    if len(longer):
        shorter_id = pl.col("shorter").replace_strict(own["row"], keys())
        _insert(Rule, longer.with_columns(shorter_id=shorter_id).select(*FIELDS))
    return keys()


def _insert(model: type[models.Model], rows: pl.DataFrame) -> None:
    for batch in rows.iter_slices(BATCH_ROWS):
        insert_rows(model, batch, nullcontext)
