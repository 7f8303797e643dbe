"""Fetches the current MeSH, its semantic types and the Semantic Network from NLM."""

import os
from datetime import date
from pathlib import Path

from ontology.transfer import NotPublishedError, Progress, download

MESH_URL = "https://nlmpubs.nlm.nih.gov/projects/mesh/"
SEMANTIC_NETWORK_URL = "https://www.nlm.nih.gov/research/umls/knowledge_sources/semantic_network/"
# MeSH XML has had no semantic types since 2016, and this is the last ASCII release, which does.
LAST_WITH_TYPES = "2025/asciimesh/d2025.bin"


def download_vocabulary(folder: Path, progress: Progress = lambda name, done, total: None) -> list[Path]:
    """The three files, saved in `folder`. One that an interrupted run had finished there is kept."""
    mesh = os.environ.get("MIR_MESH_URL") or MESH_URL
    network = os.environ.get("MIR_SEMANTIC_NETWORK_URL") or SEMANTIC_NETWORK_URL

    def fetch(base: str, name: str) -> Path:
        path = folder / Path(name).name
        return path if path.exists() else download(f"{base.rstrip('/')}/{name}", path, progress)

    def descriptors() -> Path:
        # The next year's release appears around December, and may also be late.
        this_year = date.today().year
        for year in (this_year + 1, this_year, this_year - 1):
            try:
                return fetch(mesh, f"MESH_FILES/xmlmesh/desc{year}.gz")
            except NotPublishedError:
                continue
        raise NotPublishedError(
            f"{mesh} has no current MeSH file. Download descYYYY.gz yourself, and give it to this command."
        )

    return [descriptors(), fetch(mesh, LAST_WITH_TYPES), fetch(network, "sn_current.tgz")]
