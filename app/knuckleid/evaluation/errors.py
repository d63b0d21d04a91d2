"""What stops an evaluation before it has figures."""

from knuckleid.errors import KnuckleidError


class UnusableDataError(KnuckleidError):
    """The folder does not hold what the protocol needs."""

    code = "unusable_data"
