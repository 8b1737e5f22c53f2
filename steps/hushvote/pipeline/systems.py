"""Which systems a run has, and what each is made of."""

import re
from dataclasses import dataclass
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import safe_name
from hushvote.frontends.presets import LISTENING, METHODS, Values, read_hd_grid, read_presets
from hushvote.pipeline.inputs import Inputs
from hushvote.pipeline.options import Options

LADDER = ("mono0a", "tri1", "tri2a", "tri2b", "tri3b")
DELTAS = ("hd-delta0", "hd-delta1", "hd-delta2")
INTER_SYSTEM = {
    "wfr": ("cmn", "wf", "ss", "hd-star"),
    "cfr": ("cmn", "wf", "ss", "hd-star"),
    "cfr-dev": ("cmn", "wf", "ss", "hd"),
}
FEATURES: dict[str, tuple[str | None, ...]] = {"hmm": ("cepstra",), "hmm-mmse": ("mel", "fine")}
UNSEEN = "hmm-mmse-unseen"
HD_MODEL = "tri3b-hd"
HD_MATCHED = "hd-matched"  # the setting that trains HD's recogniser and decodes the first pass for the whole grid


@dataclass(frozen=True)
class Single:
    """One front-end, decoded by one model."""

    front_end: str
    model: str


def _checked_presets(path: Path) -> dict[str, Values]:
    presets = read_presets(path)
    if missing := {*METHODS, LISTENING} - presets.keys():
        raise UserError(f"{path} lacks [{min(missing)}]")
    taken = {*LADDER, *DELTAS, *INTER_SYSTEM, UNSEEN, HD_MATCHED, "hd-star", "best"}
    for name, preset in presets.items():
        if name in taken or name != safe_name(name) or re.fullmatch(r"hd-p\d+|.*-cross", name):
            raise UserError(f"{path}: [{name}] needs another name, of letters, digits and dashes")
        if preset.get("features") not in (allowed := FEATURES.get(preset["method"], (None,))):
            raise UserError(f"{path}: [{name}] needs {' or '.join(kind or 'no' for kind in allowed)} features")
    return presets


class Systems:
    def __init__(self, options: Options, inputs: Inputs) -> None:
        grid = dict(list(read_hd_grid(options.hd_grid).items())[: options.hd_settings])
        presets = _checked_presets(options.presets)
        self.presets: dict[str, Values] = presets | grid | {HD_MATCHED: presets["hd"], UNSEEN: presets["hmm-mmse"]}
        self.own = options.front_ends

        singles = {name: Single("cmn", name) for name in LADDER[:-1]}
        singles |= {name: Single(name, HD_MODEL) for name in grid}
        for name in (name for name in presets if name not in ("hd", LISTENING)):
            if inputs.noises or "features" not in presets[name]:
                singles[name] = Single(name, "tri3b")
        if inputs.noises and inputs.corpus and not inputs.corpus.noisy:
            singles[UNSEEN] = Single(UNSEEN, "tri3b")
        needs = dict.fromkeys([*singles, "tri3b"], tuple[str, ...]())
        needs |= dict.fromkeys(["hd", "hd-star", *DELTAS], tuple(grid)) | INTER_SYSTEM
        needs["best"] = tuple(name for name in singles if name.startswith("hmm-mmse") and name != UNSEEN)
        if clash := self.own.keys() & {*needs, *self.presets, "noisy"}:
            raise UserError(f"the front-end name {min(clash)} is taken; choose another")
        singles |= {name: Single(name, "tri3b") for name in self.own}
        needs |= dict.fromkeys(self.own, ())

        if unknown := [name for name in options.systems if name not in needs]:
            raise UserError(f"--systems: this run has no {unknown[0]}; it has {', '.join(needs)}")
        self.chosen = {"cmn", "tri3b", *(options.systems or needs)}
        for _ in range(2):  # a fusion needs hd, which needs the grid
            self.chosen |= {needed for name in self.chosen for needed in needs[name]}
        if not self.chosen.isdisjoint(DELTAS) and options.subset_size > len(grid):
            raise UserError(f"--subset-size {options.subset_size} is more than the {len(grid)} HD settings")
        self.singles = {name: single for name, single in singles.items() if name in self.chosen and inputs.corpus}
        self.grid = [name for name in grid if name in self.singles]
        self.recognised = [name for name in needs if name in self.chosen and inputs.corpus]
        # A second pass gains only with a model other than the one that made the words it adapts to.
        again = [name for name in options.cross_adapted if name in self.singles and self.grid and "best" in self.chosen]
        self.crossed = {
            f"{name}-cross": Single(self.singles[name].front_end, HD_MODEL) for name in again if name not in self.own
        }
        self.recognised += self.crossed

        methods = {name: name for name in ("wf", "ss", "hd", "hmm", *self.own)} | {"hmm-mmse": LISTENING}
        self.snr_methods = {
            name: preset for name, preset in methods.items() if name in self.chosen and inputs.snr_noises
        }

    def features_of(self, front_end: str) -> str | None:
        """The kind of HMMs that a front-end needs, if any."""
        return self.presets.get(front_end, {}).get("features")
