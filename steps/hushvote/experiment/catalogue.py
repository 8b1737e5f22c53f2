"""From the tables of conf/systems.toml to the systems of a run."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hushvote.commands import CommandProbe
from hushvote.errors import UserError
from hushvote.experiment.entries import Entry, expanded, filled, read_entries
from hushvote.experiment.inputs import Inputs
from hushvote.experiment.ladder import kaldi_models
from hushvote.experiment.options import Options
from hushvote.experiment.systems import Decoded, FrontEnd, Fusion, Pick, Shown, System, decoded_in, with_members
from hushvote.frontends.denoiser import Denoiser
from hushvote.frontends.external import External
from hushvote.frontends.presets import LISTENING, METHODS, read_hd_grid, read_presets

EVERY_SINGLE = "{single}"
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
        self.recognisers = kaldi_models(options, FrontEnd("cmn", presets["cmn"]), FrontEnd("hd-matched", presets["hd"]))
        self.values = {
            "setting": [name.removeprefix("hd-") for name in self.grid],
            "front_end": [*presets, *own],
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
        if entry.optional:
            members = self.available(names, entry.place)
        else:
            members = [self.system(name, entry.place) for name in names]
        members += self.singles if EVERY_SINGLE in listed else []
        if not members:
            raise Unavailable(f"this run can have no member of {entry.name}")
        return tuple({member.folder: member for member in members}.values())

    def _decoded(self, entry: Entry) -> Decoded:
        for kind, name, known in (
            ("front-end", entry.front_end, self.denoisers),
            ("recogniser", entry.recogniser, self.recognisers),
        ):
            if name not in known:
                raise UserError(f"{entry.place}: there is no {kind} called {name}")
        denoiser, corpus = self.denoisers[entry.front_end], self.inputs.corpus
        if not corpus:
            raise Unavailable(f"{entry.name} needs a corpus with transcripts")
        if denoiser.hmm_features and not self.inputs.noises:
            raise Unavailable(f"{entry.name} needs noises to model")
        if entry.unseen and corpus.noisy:
            raise Unavailable(f"{entry.name} needs noises that the recipe adds itself")
        return Decoded(
            name=entry.name,
            about=filled(entry.about or "{method}", {"method": denoiser.about}),
            shown=entry.shown,
            members=(self.system(entry.adapted_to, entry.place),) if entry.adapted_to else (),
            front_end=FrontEnd(
                f"{entry.front_end}-unseen" if entry.unseen else entry.front_end, denoiser, entry.unseen
            ),
            recogniser=self.recognisers[entry.recogniser],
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

    def wanted(self) -> list[str]:
        """The names that the run is asked for, whether or not its data allows them."""
        if not self.options.systems:
            return [name for name, entry in self.entries.items() if entry.default]
        return [self.entry(name, "--systems").name for name in expanded(self.options.systems, self.values)]

    def _needs_singles(self, name: str, seen: Sequence[str] = ()) -> bool:
        if name == EVERY_SINGLE or name not in self.entries or name in seen:
            return name == EVERY_SINGLE
        entry = self.entries[name]
        members = [*entry.fuse, *entry.pick, entry.same_as, entry.adapted_to]
        return any(self._needs_singles(member, [*seen, name]) for member in members)

    def _asked_for(self, names: Sequence[str]) -> list[System]:
        if self.options.systems and self.inputs.corpus:
            return [self.system(name, "--systems") for name in names]
        return self.available(names, "conf/systems.toml")

    def _implied(self, systems: Sequence[System]) -> list[str]:
        """The systems that a run has although --systems leaves them out, so that no option is without effect."""
        used = {each.front_end.name for each in decoded_in(systems)}
        names = [name for name, entry in self.entries.items() if entry.baseline]
        names += [name for name in self.options.front_ends if name not in used]
        if "cross_adapted" in self.options.given:
            names += expanded(["{cross_adapted}-cross"], self.values)
        return names

    def chosen(self) -> list[System]:
        """The run's systems in the page's order, with their members and their other names."""
        last = [name for name in self.wanted() if self._needs_singles(name)]
        systems = self._asked_for([name for name in self.wanted() if name not in last])
        systems += self.available(self._implied(systems), "conf/systems.toml")
        if self.options.baseline and not self._needs_singles(self.options.baseline):
            systems.append(self.system(self.options.baseline, "--baseline"))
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
