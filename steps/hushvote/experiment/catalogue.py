"""From the tables of conf/systems.toml to the systems of a run."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hushvote.commands import CommandProbe
from hushvote.errors import UserError
from hushvote.experiment.entries import Entry, expanded, filled, read_entries
from hushvote.experiment.inputs import Inputs
from hushvote.experiment.ladder import Ladder
from hushvote.experiment.options import Options
from hushvote.experiment.systems import (
    Decoded,
    FrontEnd,
    Fusion,
    KaldiModel,
    Pick,
    Recogniser,
    Shown,
    System,
    decoded_in,
    with_members,
)
from hushvote.frontends.denoiser import Denoiser
from hushvote.frontends.external import External
from hushvote.frontends.presets import LISTENING, METHODS, read_hd_grid, read_presets
from hushvote.recognisers.ready_made import CommandRecogniser, ReadyMade

EVERY_SINGLE, USUAL, MULTI = "{single}", "default", "multi"
TAKEN = ("noisy", "hmm-oracle", "hd-matched")  # rows of the HMM paper's experiment, and a folder of features


class Unavailable(UserError):
    """The run's data does not allow this system."""


class Catalogue:
    """Every system that can be named. `probe_utterance` is the sound on which users' commands are tried."""

    def __init__(self, options: Options, inputs: Inputs, probe_utterance: str) -> None:
        self.options, self.inputs = options, inputs
        presets, whole_grid = read_presets(options.presets), read_hd_grid(options.hd_grid)
        if missing := {*METHODS, LISTENING} - presets.keys():
            raise UserError(f"{options.presets.path} lacks [{min(missing)}]")
        self.grid = dict(list(whole_grid.items())[: options.hd_settings])
        own = {
            name: External(command=command, probe=CommandProbe(command, probe_utterance, output_is_folder=True))
            for name, command in options.front_ends.items()
        }
        self.denoisers: dict[str, Denoiser] = presets | own | self.grid
        self.ready_made: dict[str, ReadyMade] = {
            name: inputs.pretrained.get(name)
            or CommandRecogniser(
                name=name, command=command, probe=CommandProbe(command, probe_utterance, output_is_folder=False)
            )
            for name, command in options.recognisers.items()
        }
        self.ladder = Ladder(options, FrontEnd("cmn", presets["cmn"]), FrontEnd("hd-matched", presets["hd"]))
        self.values = {
            "setting": [name.removeprefix("hd-") for name in self.grid],
            "front_end": [*presets, *own],
            "own_front_end": list(own),
            "recogniser": list(self.ready_made),
            "cross_adapted": options.cross_adapted,
        }
        self.entries = read_entries([page for page in (options.catalogue, options.systems_file) if page], self.values)
        self._refuse_clashes(presets, own, whole_grid)
        self.systems: dict[str, System] = {}
        self.resolving: list[str] = []
        self.singles: list[System] = []  # of the run, once they are known

    def _refuse_clashes(self, presets: Iterable[str], own: Iterable[str], grid: Iterable[str]) -> None:
        for name in (name for name in self.values["front_end"] if name not in METHODS):
            entry = self.entries[name]
            is_another_system = entry.front_end != name or entry.unseen
            if is_another_system or name in TAKEN or name in grid or (name in own and name in presets):
                raise UserError(f"the front-end name {name} is taken; choose another name")
        if taken := self.ready_made.keys() & {*self.ladder.clean, MULTI}:
            raise UserError(f"the recogniser name {min(taken)} is taken; choose another name")
        if unknown := [name for name in self.options.cross_adapted if name not in self.values["front_end"]]:
            raise UserError(f"--cross-adapted: there is no front-end called {unknown[0]}")

    def entry(self, name: str, asked_by: str) -> Entry:
        if name not in self.entries:
            close = difflib.get_close_matches(name, self.entries, 3)
            hint = f"did you mean {' or '.join(close)}?" if close else "see conf/systems.toml"
            raise UserError(f"{asked_by}: this run has no system called {name}; {hint}")
        return self.entries[name]

    def system(self, name: str, asked_by: str) -> System:
        if name not in self.systems:
            entry = self.entry(name, asked_by)
            if name in self.resolving:
                raise UserError(f"{entry.place} is a member of itself: {' > '.join([*self.resolving, name])}")
            self.resolving.append(name)
            try:
                self.systems[name] = self._build(entry)
            finally:
                self.resolving.pop()
        return self.systems[name]

    def available(self, names: Iterable[str], asked_by: str) -> list[System]:
        """Those of the named systems that the data allows."""
        systems = []
        for name in names:
            try:
                systems.append(self.system(name, asked_by))
            except Unavailable:
                continue
        return systems

    def _members(self, entry: Entry) -> tuple[System, ...]:
        listed = entry.fuse or entry.pick
        names = expanded([name for name in listed if name != EVERY_SINGLE], self.values)
        members = [self.system(name, entry.place) for name in names]
        members += self.available(expanded(entry.if_possible, self.values), entry.place)
        members += self.singles if EVERY_SINGLE in listed else []
        if not members:
            raise Unavailable(f"this run can have no member of {entry.name}")
        return tuple({member.folder: member for member in members}.values())

    def _front_end(self, entry: Entry) -> FrontEnd:
        if entry.front_end not in self.denoisers:
            raise UserError(f"{entry.place}: there is no front-end called {entry.front_end}")
        name, denoiser = entry.front_end, self.denoisers[entry.front_end]
        if denoiser.combined_at and not self.inputs.noises:
            raise Unavailable(f"{entry.name} needs noises to model")
        if entry.unseen and not self.inputs.adds_noise:
            raise Unavailable(f"{entry.name} needs noises that the recipe adds itself")
        if entry.add_back:
            name, denoiser = f"{name}+{entry.add_back:g}", replace(denoiser, add_back=entry.add_back)
        return FrontEnd(f"{name}-unseen" if entry.unseen else name, denoiser, entry.unseen)

    def _recogniser(self, entry: Entry, front_end: FrontEnd) -> Recogniser:
        if entry.recogniser in self.ready_made:
            if entry.adapted_to:
                raise UserError(f"{entry.place}: only Kaldi's models can adapt to another system")
            return self.ready_made[entry.recogniser]
        if entry.recogniser not in (*self.ladder.clean, MULTI):
            raise UserError(f"{entry.place}: there is no recogniser called {entry.recogniser}")
        if not self.inputs.corpus or "train" not in self.inputs.corpus.sets:
            raise Unavailable(f"{entry.name} needs a training set")
        if entry.recogniser in self.ladder.clean:
            return self.ladder.clean[entry.recogniser]
        if not self.inputs.adds_noise:
            raise Unavailable(f"{entry.name} needs noises that the recipe adds itself")
        return self.ladder.multi(front_end)

    def _decoded(self, entry: Entry) -> Decoded:
        front_end = self._front_end(entry)
        recogniser = self._recogniser(entry, front_end)
        if not self.inputs.corpus:
            raise Unavailable(f"{entry.name} needs a corpus with transcripts")
        words = {
            "method": front_end.denoiser.about,
            "model": recogniser.name if isinstance(recogniser, KaldiModel) else recogniser.about,
        }
        return Decoded(
            name=entry.name,
            about=filled(entry.about or "{method}, into {model}", words),
            shown=entry.shown,
            members=(self.system(entry.adapted_to, entry.place),) if entry.adapted_to else (),
            front_end=front_end,
            recogniser=recogniser,
            shares_first_passes=entry.may_share_first_passes and self.options.share_first_passes,
        )

    def _build(self, entry: Entry) -> System:
        if entry.front_end:
            return self._decoded(entry)
        if entry.same_as:
            other = self.system(entry.same_as, entry.place)
            return replace(
                other, name=entry.name, about=entry.about or other.about, shown=entry.shown, stored_as=other.folder.name
            )
        members = self._members(entry)
        listed = ", ".join(member.name for member in members)
        if entry.pick:
            about = entry.about or f"the best of {listed}"
            return Pick(name=entry.name, about=about, shown=entry.shown, members=members, by=entry.by)
        if entry.subset and self.options.subset_size > len(members):
            raise UserError(
                f"--subset-size {self.options.subset_size} is more than {entry.name}'s {len(members)} systems"
            )
        about = entry.about or f"a vote of {listed}"
        return Fusion(
            name=entry.name, about=about, shown=entry.shown, members=members, rule=entry.rule, subset=entry.subset
        )

    @property
    def wants_the_usual(self) -> bool:
        return not self.options.systems or USUAL in self.options.systems

    def wanted(self) -> list[str]:
        """The names that the run is asked for, whether or not its data allows them."""
        usual = [name for name, entry in self.entries.items() if entry.default and self.wants_the_usual]
        named = expanded([name for name in self.options.systems if name != USUAL], self.values)
        return usual + [self.entry(name, "--systems").name for name in named]

    def _needs_singles(self, name: str, seen: Sequence[str] = ()) -> bool:
        if name == EVERY_SINGLE or name not in self.entries or name in seen:
            return name == EVERY_SINGLE
        entry = self.entries[name]
        members = [*entry.fuse, *entry.if_possible, *entry.pick, entry.same_as, entry.adapted_to]
        return any(self._needs_singles(member, [*seen, name]) for member in members)

    def _asked_for(self, names: Sequence[str]) -> list[System]:
        if self.inputs.corpus and not self.wants_the_usual:
            return [self.system(name, "--systems") for name in names]
        return self.available(names, "conf/systems.toml")

    def _implied(self, systems: Sequence[System]) -> list[str]:
        """The systems that a run has although --systems leaves them out, so that no option is without effect."""
        used = {each.front_end.name for each in decoded_in(systems)}
        uses_kaldi = not self.ready_made or any(isinstance(each.recogniser, KaldiModel) for each in decoded_in(systems))
        is_implied = (
            entry
            for entry in self.entries.values()
            if entry.default and (entry.baseline or entry.front_end in self.options.front_ends.keys() - used)
        )
        names = [entry.name for entry in is_implied if uses_kaldi or entry.recogniser in self.ready_made]
        if "cross_adapted" in self.options.given:
            names += expanded(["{cross_adapted}-cross"], self.values)
        return names

    def chosen(self) -> list[System]:
        """The run's systems in the page's order, with their members and their other names."""
        last = [name for name in self.wanted() if self._needs_singles(name)]
        systems = self._asked_for([name for name in self.wanted() if name not in last])
        if self.options.baseline and not self._needs_singles(self.options.baseline):
            systems.append(self.system(self.options.baseline, "--baseline"))
        systems += self.available(self._implied(systems), "conf/systems.toml")
        if self.inputs.corpus and not systems:
            raise UserError(
                "the corpus has no training set, so give a recogniser, "
                "such as --recogniser-whisper hf:openai/whisper-tiny"
            )
        self.singles = [
            each
            for each in with_members(systems)
            if each.is_single and each.shown is Shown.EVERYWHERE and not each.is_oracle
        ]
        names = {each.name for each in with_members([*systems, *self._asked_for(last)])}
        if self.options.baseline:
            names.add(self.system(self.options.baseline, "--baseline").name)
        names |= {self.entries[name].same_as for name in names}
        return [
            self.system(name, "")
            for name, entry in self.entries.items()
            if name in names or (entry.same_as and entry.same_as in names)
        ]
