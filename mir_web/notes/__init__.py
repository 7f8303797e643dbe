"""Text models trained on labelled notes, their word clusters, and the importance of concepts."""
