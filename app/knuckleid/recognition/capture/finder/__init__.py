"""Finds the major knuckles in a photo of a hand or a finger, from outline and creases alone.

skin -> silhouette -> fingers (along their borders) -> hand -> joint -> site
"""
