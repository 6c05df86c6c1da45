"""A scenario's project and its operations. They need no pytest."""
