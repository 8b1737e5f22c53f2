"""Enhancing a shard under several settings, and keeping the MFCCs."""

from pathlib import Path
from typing import Any

from hushvote.asr.features import mfcc_archive
from hushvote.audio.reading import read
from hushvote.audio.source import RATE
from hushvote.audio.writing import write
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir, write_spk2utt
from hushvote.files import safe_name
from hushvote.tasks.enhancing import enhance_speakers

SAMPLES_AT_ONCE = 3 * 3600 * RATE  # of one speaker's versions; bounds memory


def enhance(calls: list[dict[str, Any]]) -> None:
    everyone = by_speaker(read_sound_data_dir(calls[0]["data"]))
    speakers = {name: everyone[name] for name in calls[0]["speakers"]}
    for call in calls:
        write_spk2utt(call["out"], speakers)

    most_samples = max(sum(Path(each.source.path).stat().st_size // 2 for each in group) for group in speakers.values())
    step = max(1, SAMPLES_AT_ONCE // most_samples)
    for batch in (calls[start : start + step] for start in range(0, len(calls), step)):
        sounds = ({each.id: read(each.source) for each in group} for group in speakers.values())
        for versions in enhance_speakers(sounds, batch, batch[0]["out"]):
            for call, waves in zip(batch, versions):
                with (call["out"] / "feats.ark").open("ab") as archive:
                    archive.write(mfcc_archive(waves, call["mfcc"]))
                for key in waves if call["keep"] == "all" else waves.keys() & call["keep"]:
                    write(call["out"] / f"wav/{safe_name(key)}.wav", waves[key])
