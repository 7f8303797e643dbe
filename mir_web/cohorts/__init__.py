"""Cohorts: uploading, storing, sharing and deleting them, and the concepts of their items."""
