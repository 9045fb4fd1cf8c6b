"""Stored entities, on the cell and on the base alike. See docs/persistence.md."""
