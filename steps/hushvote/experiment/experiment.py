"""Everything that the stages plan from. It follows from the options and the corpus's text files alone."""

from functools import cached_property
from pathlib import Path

from hushvote.corpora.corpus import CLEAN, Corpus, Utterance
from hushvote.errors import UserError
from hushvote.experiment import layout
from hushvote.experiment.catalogue import Catalogue
from hushvote.experiment.config import Request
from hushvote.experiment.datasets import (
    MULTI_TRAINING_SET,
    TRAINING_SET,
    Condition,
    Dataset,
    Reference,
    References,
    Shard,
    copies_of,
    shards_of,
)
from hushvote.experiment.inputs import Inputs
from hushvote.experiment.options import Options, flag
from hushvote.experiment.systems import Decoded, FrontEnd, KaldiModel, System, with_members
from hushvote.files import safe_name
from hushvote.frontends.denoiser import Denoiser
from hushvote.frontends.models import ModelFiles
from hushvote.transcribing.description import Denoising
from hushvote.transcripts.normalising import refuse_unlike_writing
from hushvote.transcripts.scoring import Scoring


def _snr_label(snr: tuple[float, float]) -> str:
    low, high = snr
    return f"{low:g}dB" if low == high else f"{low:g}:{high:g}dB"


class Experiment:
    def __init__(self, request: Request, options: Options, inputs: Inputs) -> None:
        self.request, self.options, self.inputs = request, options, inputs
        self.stale_stages: list[int] = []  # that the run goes on from
        self.catalogue = Catalogue(options, inputs, str(self._probe_utterance()))
        self.systems = self.catalogue.chosen()
        self._refuse_idle_settings()
        self._refuse_whispers_punctuation()

    def _probe_utterance(self) -> Path:
        if self.inputs.corpus:
            folder, utterances = self.datasets[0].folder, self.utterances(self.datasets[0])
        else:
            folder, utterances = self.hmm_speech("test"), self.inputs.corpora[0].sets["test"]
        return folder / f"wav/{safe_name(utterances[0].id)}.wav"

    def _refuse_idle_settings(self) -> None:
        given, inputs = self.options.given, self.inputs
        if "snr" in self.request.typed and not inputs.adds_noise:
            raise UserError("--snr has no effect, as this run adds no noise")
        if self.options.share_first_passes and not self.sharing_first_passes:
            raise UserError("--share-first-passes has no effect, as this run has none of HD's settings")
        for name in {"add_back", "language"} & given if not self.options.recognisers else ():
            raise UserError(f"{flag(name)} has no effect without a --recogniser-NAME")
        known = {noise.name for noise in inputs.noises + inputs.snr_noises}
        if "stationary_noises" in given and (unknown := set(self.options.stationary_noises) - known):
            raise UserError(f"--stationary-noises: this run has no noise called {min(unknown)}")

    def _refuse_whispers_punctuation(self) -> None:
        """Before the long work, where scoring would stop after it."""
        for recogniser in self.inputs.pretrained.values() if self.options.normalise is None and self.datasets else ():
            if recogniser.is_whisper:
                said = [word for each in self.utterances(self.datasets[-1]) for word in each.words]
                refuse_unlike_writing(
                    {f"what {recogniser.model} writes": ["Yes.", "It", "is", "a", "sentence"], "the test text": said}
                )

    @property
    def corpus(self) -> Corpus:
        assert self.inputs.corpus, "only planned when there is a corpus to recognise"
        return self.inputs.corpus

    @cached_property
    def conditions(self) -> list[Condition]:
        if not self.inputs.corpus:
            return []
        conditions = [Condition(name) for name in self.corpus.recorded]
        for noise in self.inputs.noises if self.inputs.adds_noise else ():
            for snr in self.options.snr:
                name = f"{noise.name}_{_snr_label(snr)}" if len(self.options.snr) > 1 else noise.name
                conditions.append(Condition(name, noise.name, snr))
        return conditions

    @cached_property
    def datasets(self) -> list[Dataset]:
        """Dev and test in each condition that has them."""
        every = [Dataset(split, condition) for split in ("dev", "test") for condition in self.conditions]
        return [dataset for dataset in every if self.utterances(dataset)]

    def utterances(self, dataset: Dataset) -> list[Utterance]:
        if dataset == MULTI_TRAINING_SET:
            return copies_of(self.corpus.sets["train"])
        return self.corpus.utterances(dataset.split, dataset.condition.name)

    def clean_original(self, dataset: Dataset) -> Path | None:
        """The same speech without its noise, if the recipe has that."""
        is_known = dataset.condition.noise or dataset.condition.name == CLEAN
        return Dataset(dataset.split, Condition(CLEAN)).folder if is_known else None

    def shards_of(self, dataset: Dataset) -> list[Shard]:
        return shards_of(dataset, self.utterances(dataset), self.options.shard_size)

    @cached_property
    def shards(self) -> list[Shard]:
        return [shard for dataset in self.datasets for shard in self.shards_of(dataset)]

    @cached_property
    def references(self) -> References:
        def of(split: str) -> dict[str, Reference]:
            chosen = (each for each in self.datasets if each.split == split)
            return {each.name: Reference(each.folder / "text", each.folder / "utt2spk") for each in chosen}

        return References(
            of("dev"), of("test"), Scoring(self.options.normalise, cased=tuple(sorted(self.corpus.cased)))
        )

    @cached_property
    def baselines(self) -> list[System]:
        """The run's system without denoising, then the one that the report compares with, which is often the same."""
        plain = [system for system in self.systems if self.catalogue.entries[system.name].baseline][:1]
        return plain + (
            [self.catalogue.system(self.options.baseline, "--baseline")] if self.options.baseline else plain
        )

    @cached_property
    def to_make(self) -> list[System]:
        """Each system once, after its members."""
        return [system for system in with_members(self.systems) if not system.stored_as]

    @cached_property
    def decoded(self) -> list[Decoded]:
        return [system for system in self.to_make if isinstance(system, Decoded)]

    @cached_property
    def kaldi_models(self) -> list[KaldiModel]:
        """Those to train, each after the one that aligns it."""
        recognisers = [system.recogniser for system in self.decoded]
        return list(
            dict.fromkeys(model for each in recognisers if isinstance(each, KaldiModel) for model in each.ladder)
        )

    @cached_property
    def sharing_first_passes(self) -> list[KaldiModel]:
        recognisers = dict.fromkeys(system.recogniser for system in self.decoded if system.shares_first_passes)
        return [each for each in recognisers if isinstance(each, KaldiModel)]

    @cached_property
    def front_ends(self) -> list[FrontEnd]:
        """Those that dev and test go through."""
        shared = [model.front_end for model in self.sharing_first_passes]
        return list(dict.fromkeys([*(system.front_end for system in self.decoded), *shared]))

    @cached_property
    def for_listening(self) -> dict[str, Denoiser]:
        """The front-ends that stand for the run's systems in the HMM paper's experiment, by system."""
        names = [system.name for system in self.systems] if self.inputs.corpus else self.catalogue.wanted()
        entries = [self.catalogue.entries[name] for name in dict.fromkeys([*names, *self.options.front_ends])]
        if unknown := [each for each in entries if each.snr and each.snr not in self.catalogue.denoisers]:
            raise UserError(f"{unknown[0].place}: there is no front-end called {unknown[0].snr}")
        return {entry.name: self.catalogue.denoisers[entry.snr] for entry in entries if entry.snr}

    def hmm_speech(self, split: str) -> Path:
        """The clean train or test data of the HMMs."""
        return Path(f"data/timit_{split}") if self.inputs.timit else Dataset(split, Condition(CLEAN)).folder

    def model_files(
        self, denoiser: Denoiser, noises: list[str], *, for_snr: bool = False, left_out: str | None = None
    ) -> ModelFiles:
        if not (kind := denoiser.hmm_features):
            return ModelFiles()

        def noise_model(name: str) -> Path:
            return layout.noise_hmm(kind, name, for_snr=for_snr) / "noise.npz"

        return ModelFiles(
            speech=layout.speech_hmm(kind) / "speech.npz",
            noises=tuple(map(noise_model, sorted(noises))),
            combined=tuple(layout.combined(name, for_snr=for_snr) for name in sorted(noises) if denoiser.combined_at),
            left_out=noise_model(left_out) if left_out else None,
        )

    def models_in(self, front_end: FrontEnd, condition: Condition) -> ModelFiles:
        noises = [noise.name for noise in self.inputs.noises]
        return self.model_files(front_end.denoiser, noises, left_out=condition.noise if front_end.unseen else None)

    def denoising(self, front_end: FrontEnd) -> Denoising:
        """As it is applied to new sound, whose noise is not known. An unseen front-end then has no noise's model."""
        noises = [] if front_end.unseen else [noise.name for noise in self.inputs.noises]
        return Denoising(front_end.denoiser, self.model_files(front_end.denoiser, noises))

    def training_set(self, model: KaldiModel) -> Dataset:
        return MULTI_TRAINING_SET if model.is_multi else TRAINING_SET

    @property
    def training_text(self) -> Path | None:
        return TRAINING_SET.folder / "text" if "train" in self.corpus.sets else None
