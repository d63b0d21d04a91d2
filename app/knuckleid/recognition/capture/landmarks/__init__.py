"""Finds a whole hand before any background, with Google's MediaPipe hand models.

boxes (where a hand may be) -> hand (its 21 landmarks) -> borders -> knuckles
"""
