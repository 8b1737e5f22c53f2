"""What the report is told about a run. These are plain values, which planning can hold."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SystemFacts:
    name: str
    about: str
    folder: Path
    is_oracle: bool
    is_single: bool
    is_ranked: bool
    trained_on: str
    heard_noise: str  # yes, no or unknown
    front_end: str  # "" for a fusion or a pick

    @property
    def label(self) -> str:
        return f"{self.name} (oracle)" if self.is_oracle else self.name


@dataclass(frozen=True)
class ConditionFacts:
    name: str
    snr: tuple[float, float] | None  # None if the recipe added no noise
    datasets: dict[str, str]  # the names of its dev and its test
    signal: dict[str, list[Path]]  # by front-end: the measures of its test utterances


@dataclass(frozen=True)
class Measurement:
    """One method in one noise of the HMM paper's experiment."""

    method: str
    about: str
    noise: str
    folder: Path
    is_oracle: bool


@dataclass(frozen=True)
class Facts:
    corpus: str
    snr_corpus: str
    is_synthetic_speech: bool
    is_synthetic_noise: bool
    shared_speakers: int  # of test, who are also trained on
    notices: list[str]
    stale_stages: list[int]
    shares_first_passes: bool
    normalise: str
    systems: list[SystemFacts]
    baselines: list[str]  # the system without denoising, and the one to compare with
    conditions: list[ConditionFacts]
    hd_grid: dict[str, dict[str, float]]
    measurements: list[Measurement]
    subsets: Path | None
    samples: Path | None
    papers: Path
