"""Finds a single finger, or fingers that fill the picture, on a plain ground.

The landmark models need a whole hand. These steps need only an outline:

skin -> silhouette -> fingers (along their borders) -> joint -> close_ups
"""
