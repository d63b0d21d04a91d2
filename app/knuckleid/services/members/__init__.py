"""Keeping the subjects in step with a member list: read it, plan the changes, apply them."""
