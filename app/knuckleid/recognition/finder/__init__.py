"""Finds the major knuckles in a photo of a hand or a finger, from outline and creases alone."""

from knuckleid.recognition.finder.search import Search, Site, find_knuckles

__all__ = ["Search", "Site", "find_knuckles"]
