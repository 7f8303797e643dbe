"""The `terms`, `mesh` and `umls` methods of Fodeh (2006), sections 4.2.2 to 4.2.4."""
