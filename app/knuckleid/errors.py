"""The one exception tree. Each error has a stable code; none knows an HTTP status."""


class KnuckleidError(Exception):
    code = "error"


class UnreadableImageError(KnuckleidError):
    code = "unreadable_image"


class ImageTooLargeError(KnuckleidError):
    code = "image_too_large"


class TooFewSamplesError(KnuckleidError):
    code = "too_few_samples"


class StaleFormatError(KnuckleidError):
    """Stored data that another version of the pipeline made, and that has to be rebuilt."""

    code = "stale_format"
