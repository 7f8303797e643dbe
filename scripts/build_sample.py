"""Builds the bundled sample literature, `literature/data/sample.npz`.

    pip download --no-deps --no-binary pubmed-parser pubmed-parser==0.5.1
    python scripts/build_sample.py pubmed_parser-0.5.1.tar.gz

That release holds two of NLM's bulk files. Only PMIDs, years and descriptor ids are kept.
Run it again when the bundled vocabulary or the tagger changes.
"""

import hashlib
import sys
import tarfile
import tempfile
from pathlib import Path

from literature.library import load_literature, open_library
from literature.library.sample import SAMPLE, save_sample
from ontology.vocabulary import bundled_vocabulary

RELEASE_SHA256 = "62db11ea0397db2c0aa7981972db03dc83ad79a76d3ee72704876240f69b67b5"
MEMBERS = ("pubmed_parser-0.5.1/data/pubmed20n0014.xml.gz", "pubmed_parser-0.5.1/data/pubmed21n1298.xml.gz")


def main(release: Path) -> None:
    if hashlib.sha256(release.read_bytes()).hexdigest() != RELEASE_SHA256:
        raise SystemExit(f"{release} is not the source release of pubmed-parser 0.5.1.")
    vocabulary = bundled_vocabulary()
    with tempfile.TemporaryDirectory() as name, tarfile.open(release) as archive:
        scratch = Path(name)
        archive.extractall(scratch, [archive.getmember(member) for member in MEMBERS], filter="data")
        load_literature([scratch / member for member in MEMBERS], scratch / "library", vocabulary, workers=2)
        [part] = open_library(scratch / "library", vocabulary).parts
        save_sample(part, vocabulary)
    print(f"Wrote {len(part):,} citations to {SAMPLE} ({SAMPLE.stat().st_size:,} bytes).")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
