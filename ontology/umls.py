"""What a licensed user's UMLS files add: semantic types, a crosswalk from codes to MeSH, and a hierarchy."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from ontology.hierarchy import Hierarchy, store_hierarchy
from ontology.items import System
from ontology.nlm_files import Layout
from ontology.release import Release, UnreadableVocabularyError
from ontology.semantics import type_name

_COLUMNS = {
    Layout.MRCONSO: "CUI LAT TS LUI STT SUI ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SRL SUPPRESS CVF",
    Layout.MRSTY: "CUI TUI STN STY ATUI CVF",
    Layout.MRREL: "CUI1 AUI1 STYPE1 REL CUI2 AUI2 STYPE2 RELA RUI SRUI SAB SL RG DIR SUPPRESS CVF",
}
_SYSTEMS = {"ICD9CM": System.ICD9.value, "ICD10CM": System.ICD10.value, "SNOMEDCT_US": System.SNOMED.value}


def with_umls(release: Release, files: Mapping[Layout, Path], folder: Path, source: str | None) -> Release:
    """The release with the files' types and crosswalk. Given MRREL, the hierarchy is stored in the folder."""
    if Layout.MRCONSO not in files:
        raise UnreadableVocabularyError(
            "MRSTY and MRREL need MRCONSO in the same command. Nothing was changed."
        )
    try:
        tables = {layout: _scan(path, layout) for layout, path in files.items()}
        atoms = tables[Layout.MRCONSO].filter(LAT="ENG")
        descriptors = _descriptors(atoms)
        types = _types(tables[Layout.MRSTY], descriptors) if Layout.MRSTY in tables else {}
        crosswalk = _crosswalk(atoms, descriptors)
        if Layout.MRREL in tables:
            store_hierarchy(_hierarchy(tables[Layout.MRREL], atoms, descriptors, source), folder)
    except pl.exceptions.PolarsError as error:
        message = (
            "Cannot load the UMLS files: one is not in the pipe-separated RRF layout. Nothing was changed."
        )
        raise UnreadableVocabularyError(message) from error
    headings = [replace(heading, types=types.get(heading.id, heading.types)) for heading in release.headings]
    return Release(release.name, headings, {**release.tables, "crosswalk": crosswalk})


def _scan(path: Path, layout: Layout) -> pl.LazyFrame:
    schema = dict.fromkeys([*_COLUMNS[layout].split(), "after the last pipe"], pl.String)
    return pl.scan_csv(path, has_header=False, separator="|", quote_char=None, schema=schema, glob=False)


def _collect(query: pl.LazyFrame) -> pl.DataFrame:
    return query.collect(engine="streaming")


def _descriptors(atoms: pl.LazyFrame) -> pl.DataFrame:
    """The descriptor of each UMLS concept that MeSH has a term for. `main` marks the heading's own."""
    mesh = atoms.filter(pl.col("SDUI").str.starts_with("D"), SAB="MSH")
    return _collect(mesh.group_by("CUI", "SDUI").agg(main=(pl.col("TTY") == "MH").any()))


def _types(assignments: pl.LazyFrame, descriptors: pl.DataFrame) -> dict[str, tuple[str, ...]]:
    joined = assignments.join(descriptors.lazy().filter("main"), on="CUI")
    grouped = _collect(joined.group_by("SDUI").agg(pl.col("TUI").unique().sort()))
    return {concept: tuple(filter(None, map(type_name, ids))) for concept, ids in grouped.iter_rows()}


def _crosswalk(atoms: pl.LazyFrame, descriptors: pl.DataFrame) -> list[tuple[str, ...]]:
    coded = atoms.filter(pl.col("SAB").is_in(list(_SYSTEMS))).select("CUI", "SAB", "CODE")
    rows = (
        coded.join(descriptors.lazy(), on="CUI")
        .select(pl.col("SAB").replace(_SYSTEMS), "CODE", "SDUI")
        .drop_nulls()
        .unique()
    )
    return sorted(_collect(rows).iter_rows())


def _hierarchy(
    relations: pl.LazyFrame, atoms: pl.LazyFrame, descriptors: pl.DataFrame, source: str | None
) -> Hierarchy:
    # A row says what CUI2 is to CUI1.
    upward = pl.col("REL") == "PAR"
    kept = relations.filter(
        pl.col("REL").is_in(["PAR", "CHD"]), pl.col("CUI1") != pl.col("CUI2"), SUPPRESS="N"
    )
    pairs = (kept.filter(SAB=source) if source else kept).select(
        child=pl.when(upward).then("CUI1").otherwise("CUI2"),
        parent=pl.when(upward).then("CUI2").otherwise("CUI1"),
    )
    edges = _collect(pairs.unique())
    if edges.is_empty():
        wanted = f" from {source}" if source else ""
        raise UnreadableVocabularyError(f"MRREL has no parent or child rows{wanted}. Nothing was changed.")
    ids = pl.concat([edges["child"], edges["parent"]]).unique().sort().alias("CUI")
    preferred = (pl.col("TS") == "P") & (pl.col("STT") == "PF") & (pl.col("ISPREF") == "Y")
    named = atoms.filter(SUPPRESS="N").join(ids.to_frame().lazy(), on="CUI", how="semi")
    terms = _collect(named.select("CUI", "STR", later=~preferred)).drop_nulls().sort("later", "STR")
    by_id = dict(terms.group_by("CUI").agg(pl.col("STR").unique(maintain_order=True)).iter_rows())
    mesh = dict(descriptors.filter("main").select("CUI", "SDUI").iter_rows())
    nodes = np.column_stack([ids.search_sorted(edges[end]).to_numpy() for end in ("child", "parent")])
    return Hierarchy(
        name=source or "UMLS",
        ids=ids.to_list(),
        terms=[by_id.get(node, [node]) for node in ids],
        mesh=[mesh.get(node, "") for node in ids],
        edges=nodes[np.lexsort(nodes.T)].astype(np.int32),
    )
