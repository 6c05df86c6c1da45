"""The quotaspec command."""
