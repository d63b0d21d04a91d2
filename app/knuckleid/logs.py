"""The log, on standard error. It never holds an image, a template, a key or a subject's id."""

import logging


def configure_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("knuckleid").setLevel(logging.INFO)
