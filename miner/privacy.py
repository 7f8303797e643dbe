"""The smallest group of patients that MIR speaks of."""

# Counts from 1 to 10 can single a person out (the CMS cell size suppression policy).
MIN_PATIENTS = 11
