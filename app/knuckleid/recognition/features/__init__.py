"""From a crop to crease maps, templates and the vectors that are searched."""
