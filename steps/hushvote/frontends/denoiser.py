"""What every front-end is: a method with its settings. These are plain values, which planning can hold."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, Self

from hushvote.errors import UserError
lazy from hushvote.arrays import Array
lazy from hushvote.frontends.models import Models
lazy from hushvote.frontends.pieces import in_pieces

Speaker = dict[str, "Array"]  # one speaker's 16 kHz utterances, by id


def _is_list(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str)


@dataclass(frozen=True)
class Within:
    """The values that a setting may take."""

    least: float
    most: float
    whole: bool = False
    several: bool = False

    def _holds(self, value: Any) -> bool:
        is_number = isinstance(value, Integral if self.whole else Real) and not isinstance(value, bool)
        return is_number and self.least <= value <= self.most

    def __contains__(self, value: Any) -> bool:
        if self.several:
            return _is_list(value) and len(value) > 0 and all(map(self._holds, value))
        return self._holds(value)

    def __str__(self) -> str:
        kind = "a list of numbers" if self.several else "a whole number" if self.whole else "a number"
        return f"{kind} from {self.least:g} to {self.most:g}"


@dataclass(frozen=True)
class OneOf:
    choices: tuple[str | bool, ...]

    def __contains__(self, value: Any) -> bool:
        return isinstance(value, str | bool) and value in self.choices

    def __str__(self) -> str:
        return " or ".join(str(each).lower() for each in self.choices)


def setting(allowed: Within | OneOf, default: Any = MISSING) -> Any:
    return field(default=default, metadata={"allowed": allowed})


DECIBELS_DOWN, SECONDS, SHARE = Within(-200, 0), Within(0.001, 10_000), Within(0, 1)


@dataclass(frozen=True, kw_only=True)
class Denoiser:
    """A method's settings. A subclass adds its own, each with its range, and has `filter` or else `versions`."""

    method: ClassVar[str]  # its name in conf/frontends.toml
    about: ClassVar[str]
    work: ClassVar[float] = 0.002  # roughly, in seconds for a second of sound
    add_back: float = setting(SHARE, 0.0)  # the share of the output that is the noisy input

    @classmethod
    def checked(cls, values: Mapping[str, Any], place: str) -> Self:
        """From values as people type them into presets, the grid and the API."""
        known = {each.name: each for each in fields(cls)}
        for name, value in values.items():
            if name not in known:
                raise UserError(f"{place}: the settings of {cls.method} are {', '.join(known)}, and not {name}")
            if value not in (allowed := known[name].metadata["allowed"]):
                raise UserError(f"{place}: {name} must be {allowed}, not {value!r}")
        for name, each in known.items():
            if each.default is MISSING and name not in values:
                raise UserError(f"{place}: needs {name}, which is {each.metadata['allowed']}")
        lists: dict[str, Any] = {name: tuple(value) for name, value in values.items() if _is_list(value)}
        return cls(**dict(values) | lists)

    @property
    def settings(self) -> dict[str, Any]:
        """What `checked` takes."""
        return {name: value for name, value in vars(self).items() if value is not None}

    @property
    def hmm_features(self) -> str | None:
        """The kind of speech and noise HMMs that it needs, if any."""
        return None

    @property
    def combined_at(self) -> Sequence[float]:
        """The SNRs at which it needs those HMMs combined."""
        return ()

    @classmethod
    def filter(cls, pieces: Sequence[Array], variants: Sequence[Self], models: Models | None) -> Iterator[list[Array]]:
        """For each short piece of one speaker's sound, its version under each variant. They share their analysis."""
        raise NotImplementedError

    @classmethod
    def versions(
        cls, speakers: Iterable[Speaker], variants: Sequence[Self], models: Models | None, scratch: Path | None
    ) -> Iterator[list[Speaker]]:
        """For each speaker, a version under each variant, with nothing added back."""
        for speaker in speakers:
            by_utterance = in_pieces(
                list(speaker.values()), len(variants), lambda pieces: cls.filter(pieces, variants, models)
            )
            yield [dict(zip(speaker, utterances)) for utterances in zip(*by_utterance)]
