"""Stage 5: every front-end on every shard, kept as MFCCs for Kaldi and as sound for other recognisers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

lazy import numpy as np

from hushvote.audio.source import RATE
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir, write_spk2utt
from hushvote.experiment import layout
from hushvote.experiment.datasets import Shard
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.systems import FrontEnd, KaldiModel
from hushvote.files import numbered_lines, safe_name, write_json
from hushvote.frontends.cmn import Unchanged
from hushvote.frontends.denoiser import Denoiser, Speaker
from hushvote.frontends.external import External
from hushvote.frontends.models import ModelFiles
from hushvote.jobs.job import Job
from hushvote.stages.kaldi_job import KaldiJob
from hushvote.values import NOTE
lazy from hushvote.audio.metrics import Meter
lazy from hushvote.audio.reading import read
lazy from hushvote.audio.writing import write
lazy from hushvote.frontends.enhancing import enhance_speakers
lazy from hushvote.recognisers.kaldi.features import mfcc_archive

SAMPLES_AT_ONCE = 3 * 3600 * RATE  # of one speaker's versions; bounds memory


@dataclass(frozen=True, kw_only=True)
class Enhance(KaldiJob):
    data: Path
    speakers: tuple[str, ...]
    denoiser: Denoiser
    models: ModelFiles
    mfcc_options: list[str] | None  # None if no model of Kaldi's listens
    for_ready_made: bool  # the exact samples go into sound.npy, one array after another
    keep_audio: bool
    clean: Path | None  # the speech before the noise was added; only the measuring of the results sees it
    pesq: bool
    shares_analysis_in: Path = field(metadata=NOTE)

    @property
    def batch(self) -> Path:
        return self.shares_analysis_in

    def run(self, out: Path) -> None:
        self.run_together([self], [out])

    def _append(self, speaker: Speaker, out: Path) -> None:
        if self.mfcc_options is not None:
            with (out / "feats.ark").open("ab") as archive:
                archive.write(mfcc_archive(speaker, self.mfcc_options))
        for key, samples in speaker.items():
            if self.for_ready_made:
                with (out / "sound.npy").open("ab") as stored:
                    np.save(stored, samples)
            if self.keep_audio:
                write(out / f"wav/{safe_name(key)}.wav", samples)

    @classmethod
    def run_together(cls, jobs: Sequence[Self], outs: Sequence[Path]) -> None:
        everyone, models = by_speaker(read_sound_data_dir(jobs[0].data)), jobs[0].models.load()
        speakers = {name: everyone[name] for name in jobs[0].speakers}
        originals = {each.id: each.source for each in read_sound_data_dir(jobs[0].clean)} if jobs[0].clean else {}
        measures: dict[Path, list[dict[str, float]]] = {out: [] for out in outs}
        for out in outs:
            write_spk2utt(out, speakers)
        most_samples = max(
            sum(Path(each.source.path).stat().st_size // 2 for each in group) for group in speakers.values()
        )
        step = max(1, SAMPLES_AT_ONCE // most_samples)
        for start in range(0, len(jobs), step):
            some = list(zip(jobs, outs))[start : start + step]
            sounds = ({each.id: read(each.source) for each in group} for group in speakers.values())
            for versions in enhance_speakers(sounds, [job.denoiser for job, _ in some], models, outs[0]):
                meters = {key: Meter(read(originals[key])) for key in versions[0] if key in originals}
                for (job, out), waves in zip(some, versions):
                    measures[out] += [meter.measure(waves[key], pesq=job.pesq) for key, meter in meters.items()]
                    job._append(waves, out)
        for out in outs if originals else ():
            write_json(out / "signal.json", measures[out])


def mfcc_options(experiment: Experiment) -> list[str]:
    page = experiment.options.mfcc_config
    return [option for _, line in numbered_lines(page.text, page.path) if (option := line.partition("#")[0].strip())]


def _family(front_end: FrontEnd) -> str:
    """Settings of one method share their analysis, if they have the same models."""
    denoiser = front_end.denoiser
    if front_end.unseen or isinstance(denoiser, External):
        return front_end.name
    return f"{denoiser.method}.{denoiser.hmm_features or 'all'}"


def jobs(experiment: Experiment) -> Iterator[Job]:
    options, decoded = mfcc_options(experiment), experiment.decoded
    for_kaldi = {system.front_end for system in decoded if isinstance(system.recogniser, KaldiModel)}
    for_kaldi |= {model.front_end for model in experiment.kaldi_models}
    for_others = {system.front_end for system in decoded if not isinstance(system.recogniser, KaldiModel)}

    def job(front_end: FrontEnd, shard: Shard) -> Enhance:
        return Enhance(
            output=layout.features(front_end.name, shard.name),
            work=shard.seconds * (front_end.denoiser.work + 0.003),
            data=shard.dataset.folder,
            speakers=shard.speakers,
            denoiser=front_end.denoiser,
            models=experiment.models_in(front_end, shard.dataset.condition),
            mfcc_options=options if front_end in for_kaldi else None,
            for_ready_made=front_end in for_others
            and shard.dataset.split != "train"
            and not isinstance(front_end.denoiser, Unchanged),
            keep_audio=experiment.options.keep_audio,
            clean=experiment.clean_original(shard.dataset) if shard.dataset.split == "test" else None,
            pesq=experiment.options.pesq,
            shares_analysis_in=layout.features(_family(front_end), shard.name),
        )

    for front_end, dataset in dict.fromkeys(
        (each.front_end, experiment.training_set(each)) for each in experiment.kaldi_models
    ):
        yield from (job(front_end, shard) for shard in experiment.shards_of(dataset))
    for front_end in experiment.front_ends:
        yield from (job(front_end, shard) for shard in experiment.shards)
