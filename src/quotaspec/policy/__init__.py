"""Knowing when a policy is enforced and when the controllers have acted."""
