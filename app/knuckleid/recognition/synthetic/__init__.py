"""Generated knuckles for the demo, the tests and the benchmarks. They say nothing of accuracy."""

from knuckleid.recognition.synthetic.crops import synthetic_crop, synthetic_image
from knuckleid.recognition.synthetic.hands import synthetic_hand

__all__ = ["synthetic_crop", "synthetic_hand", "synthetic_image"]
