"""From a file or a frame to knuckle crops, or to the reason why it has none."""
