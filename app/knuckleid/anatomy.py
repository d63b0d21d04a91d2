"""Which hand and which finger a knuckle belongs to."""

from enum import IntEnum, StrEnum


class Side(StrEnum):
    """As the picture shows it. A mirrored camera shows a right hand as a left one."""

    RIGHT = "right"
    LEFT = "left"


class FingerName(StrEnum):
    INDEX = "index"
    MIDDLE = "middle"
    RING = "ring"
    LITTLE = "little"


class Position(IntEnum):
    """The finger position codes of ISO/IEC 19794, without the thumbs'. They are stored."""

    UNKNOWN = 0  # a scanner's crop, a finger by itself, or a sample from version 0.1.0
    RIGHT_INDEX = 2
    RIGHT_MIDDLE = 3
    RIGHT_RING = 4
    RIGHT_LITTLE = 5
    LEFT_INDEX = 7
    LEFT_MIDDLE = 8
    LEFT_RING = 9
    LEFT_LITTLE = 10

    @classmethod
    def of_hand(cls, side: Side) -> list["Position"]:
        return [position for position in cls if position.side is side]

    @property
    def side(self) -> Side | None:
        return Side[self.name.partition("_")[0]] if self else None

    @property
    def finger(self) -> FingerName | None:
        return FingerName[self.name.partition("_")[2]] if self else None

    @property
    def mirrored(self) -> "Position":
        """The same finger of the other hand."""
        return Position(self + 5 if self.side is Side.RIGHT else self - 5) if self else self
