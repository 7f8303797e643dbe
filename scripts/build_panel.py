"""Draws the calibration panel, `literature/data/panel.txt`: conditions at random, commoner ones more often.

The panel is fixed. Drawing it again changes verdicts near a threshold, so raise `PANEL_VERSION` if you do.
"""

import numpy as np

from literature.calibrated.panel import PANEL_FILE
from literature.library import open_sample
from ontology.vocabulary import bundled_vocabulary

SIZE = 200
SEED = 1
# Citations in the bundled sample: enough to be well studied in most sources, and less than a whole specialty.
FEWEST, MOST = 15, 1500


def main() -> None:
    vocabulary = bundled_vocabulary()
    conditions = [concept for concept in vocabulary.ids if vocabulary.is_condition(concept)]
    counts = np.array(open_sample(vocabulary).counts(conditions))
    weights = np.sqrt(counts) * ((counts >= FEWEST) & (counts <= MOST))
    random = np.random.default_rng(SEED)
    drawn = random.permutation(random.choice(conditions, SIZE, replace=False, p=weights / weights.sum()))
    PANEL_FILE.write_text("".join(f"{concept}\n" for concept in drawn))


if __name__ == "__main__":
    main()
