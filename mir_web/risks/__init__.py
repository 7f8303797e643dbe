"""Risk analyses: who develops an outcome. Their rules are judged, reviewed and exported like any others."""
