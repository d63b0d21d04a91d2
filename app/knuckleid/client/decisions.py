"""Decisions as the client returns them."""

from knuckleid import schemas


class Verdict(schemas.Verdict):
    def __bool__(self) -> bool:
        """Only a match is true. Else `if client.identify(image):` would open for anyone."""
        return self.decision is schemas.Decision.MATCH


class Answer(Verdict, schemas.Answer):
    pass


class Admission(schemas.Admission):
    def __bool__(self) -> bool:
        return self.allowed
