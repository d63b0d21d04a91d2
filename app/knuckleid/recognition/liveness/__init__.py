"""Tells a hand from a picture of one, by how its fingers follow prompts.

tracking (frames to readings) -> challenge (the prompts) -> poses -> presentation
"""
