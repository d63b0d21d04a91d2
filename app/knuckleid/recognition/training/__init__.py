"""From a gallery's crops to a model: EiFi and its mask."""
