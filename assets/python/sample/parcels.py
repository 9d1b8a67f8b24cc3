"""Prices parcels, and reads their tracking codes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

CODE = re.compile(r"([A-Z]{2})(\d{8})(\d)([A-Z]{2})")
WEIGHTS = (8, 6, 4, 2, 3, 5, 9, 7)


class Zone(Enum):
    HOME = "home"
    EUROPE = "europe"
    WORLD = "world"


@dataclass
class Parcel:
    grams: int
    zone: Zone = Zone.HOME

    def __post_init__(self) -> None:
        if not 0 < self.grams <= 30_000:
            raise ValueError("A parcel weighs up to thirty kilograms")

    @property
    def is_letter(self) -> bool:
        return self.grams <= 100

    def price(self, *, express: bool = False, voucher: str | None = None) -> int:
        """In cents."""
        cents = 95 if self.is_letter else 450 + 60 * (self.grams // 1000)
        if self.zone is Zone.EUROPE:
            cents *= 2
        elif self.zone is Zone.WORLD:
            if express and self.grams > 20_000:
                raise ValueError("Heavy parcels cannot fly")
            cents *= 3
        if voucher is not None and voucher.startswith("SAVE-") and voucher[5:].isdecimal():
            cents -= min(cents // 2, int(voucher[5:]))
        return cents + 800 if express else cents


def check_digit(serial: str) -> int:
    rest = 11 - sum(int(digit) * weight for digit, weight in zip(serial, WEIGHTS, strict=True)) % 11
    if rest == 10:
        return 0
    if rest == 11:
        return 5
    return rest


def origin(code: str) -> str:
    """The country in which a tracking code was given out."""
    found = CODE.fullmatch(code.strip())
    if found is None:
        raise ValueError(f"Not a tracking code: {code!r}")
    if check_digit(found[2]) != int(found[3]):
        raise ValueError("The check digit is wrong")
    return found[4]


def sacks(parcels: list[Parcel], limit: int) -> Iterator[list[Parcel]]:
    """The parcels in their order, in sacks of at most `limit` grams."""
    sack: list[Parcel] = []
    for parcel in parcels:
        if sack and sum(it.grams for it in sack) + parcel.grams > limit:
            yield sack
            sack = []
        sack.append(parcel)
    if sack:
        yield sack
