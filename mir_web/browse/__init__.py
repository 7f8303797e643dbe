"""The pages on analyses, rules and items, and the template tags that every page shares."""
