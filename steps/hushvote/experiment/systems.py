"""What an experiment compares: front-ends into recognisers, and fusions and picks of those."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path

from hushvote.experiment import layout
from hushvote.frontends.denoiser import Denoiser
from hushvote.recognisers.kaldi.settings import Size, Training
from hushvote.recognisers.ready_made import ReadyMade


@dataclass(frozen=True)
class FrontEnd:
    name: str
    denoiser: Denoiser
    unseen: bool = False  # it is denied the model of each condition's own noise


@dataclass(frozen=True)
class KaldiModel:
    """A rung of the ladder, trained on the speech that comes out of `front_end`."""

    name: str
    training: Training
    size: Size
    front_end: FrontEnd
    aligned_by: KaldiModel | None
    is_multi: bool = False  # it is trained on noisy copies of the speech too

    @property
    def trained_on(self) -> str:
        return "clean and noisy" if self.is_multi else "clean"

    @property
    def is_adaptive(self) -> bool:
        return self.training is Training.SPEAKER_ADAPTIVE

    @property
    def ladder(self) -> list[KaldiModel]:
        """The models to train for it, itself last."""
        return [*(self.aligned_by.ladder if self.aligned_by else ()), self]


Recogniser = KaldiModel | ReadyMade


class Shown(Enum):
    EVERYWHERE = "everywhere"
    APART = "apart"  # in the tables by condition, but not in rankings
    NEVER = "never"


class Rule(Enum):
    FREQUENCY = "frequency"
    CONFIDENCE = "confidence"
    LEARNT = "learnt"


class Subset(Enum):
    """What chooses a fusion's few members among many."""

    DEV_WERS = "dev-wers"  # eq. 1
    TEST_WERS = "test-wers"
    TEST_FUSIONS = "test-fusions"


class PickBy(Enum):
    DEV = "dev"
    START_OF_TEST = "start-of-test"


@dataclass(frozen=True, eq=False, kw_only=True)
class System:
    name: str
    about: str
    shown: Shown = Shown.EVERYWHERE
    members: tuple[System, ...] = ()  # the systems whose words it takes
    stored_as: str = ""  # another system's name, if it is that system

    @cached_property
    def folder(self) -> Path:
        return layout.system(self.stored_as or self.name)

    @property
    def member_folders(self) -> dict[str, Path]:
        return {member.folder.name: member.folder for member in self.members}

    @property
    def reads_test_references(self) -> bool:
        return False

    @cached_property
    def is_oracle(self) -> bool:
        return self.reads_test_references or any(member.is_oracle for member in self.members)

    @property
    def own_stage(self) -> int:
        return 7

    @cached_property
    def stage(self) -> int:
        """The stage that makes it, which is no earlier than any member's."""
        return max([self.own_stage, *(member.stage for member in self.members)])

    @property
    def is_single(self) -> bool:
        """Whether its words are one recogniser's on one front-end."""
        return all(member.is_single for member in self.members)


@dataclass(frozen=True, eq=False, kw_only=True)
class Decoded(System):
    """A front-end into a recogniser. If it has a member, it adapts to that system's words and not to its own."""

    front_end: FrontEnd
    recogniser: Recogniser
    shares_first_passes: bool = False  # with the front-end that its recogniser was trained on


@dataclass(frozen=True, eq=False, kw_only=True)
class Fusion(System):
    rule: Rule
    subset: Subset | None = None

    @property
    def reads_test_references(self) -> bool:
        return self.subset in (Subset.TEST_WERS, Subset.TEST_FUSIONS)

    @property
    def own_stage(self) -> int:
        return 9 if self.subset else 8

    @property
    def is_single(self) -> bool:
        return False


@dataclass(frozen=True, eq=False, kw_only=True)
class Pick(System):
    by: PickBy

    @property
    def reads_test_references(self) -> bool:
        return self.by is PickBy.START_OF_TEST


def with_members(systems: Iterable[System]) -> list[System]:
    """The systems and their members to any depth, each once and after its members."""
    found: dict[System, None] = {}

    def visit(system: System) -> None:
        if system not in found:
            for member in system.members:
                visit(member)
            found[system] = None

    for system in systems:
        visit(system)
    return list(found)


def decoded_in(systems: Iterable[System]) -> Iterator[Decoded]:
    return (system for system in with_members(systems) if isinstance(system, Decoded))
