"""Clinicians' reviews of rules, and how far they agree with MIR and each other."""
