"""KBEngine's script API: `common`, and one module for each role."""
