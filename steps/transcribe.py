#!/usr/bin/env python3
"""Transcribe a file, a folder or a Kaldi data directory.

  transcribe.py --recogniser hf:openai/whisper-tiny IN OUT   denoise where there is noise, recognise, and vote
  transcribe.py --from DIR IN OUT                            a system of a run, from its work directory or an export

OUT's suffix gives its format: .txt, .ctm, .trn, .srt, .vtt, .json or .jsonl. The name - is standard output.
"""

import argparse
import os
from pathlib import Path

from hushvote import cli
from hushvote.errors import UserError
from hushvote.files import refuse_overwriting
lazy from hushvote.corpora.collection import Collection
lazy from hushvote.transcribing.recordings import transcribe, transcript_ids
lazy from hushvote.transcribing.stored import StoredSystem
lazy from hushvote.transcribing.untrained import untrained_system
lazy from hushvote.transcripts.writing import check_output, write_hypotheses


def parse() -> argparse.Namespace:
    parser = cli.Parser(__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--recogniser", metavar="hf:MODEL", help="a Whisper or CTC model's id or folder, or a command")
    source.add_argument("--from", dest="root", type=Path, metavar="DIR", help="a work directory or an export")
    parser.add_argument("--system", default="", help="by default best; with --recogniser, cmn is that alone")
    parser.add_argument("--language", default="", help="for Whisper, such as de; by default it is found")
    parser.add_argument("--nj", type=cli.count, default=len(os.sched_getaffinity(0)), help="threads [%(default)s]")
    parser.add_argument(
        "--allow-commands", type=cli.boolean, default=False, help="true runs the commands that DIR names, whoever's"
    )
    parser.add_argument("input", type=Path, metavar="IN")
    parser.add_argument("output", type=Path, metavar="OUT")
    options = parser.parse()
    if options.root:
        parser.refuse_given(options, ["language"], "with --from")
    return options


def stored_system(options: argparse.Namespace, *, expects_speech: bool) -> StoredSystem:
    system = StoredSystem(options.root, options.system, expects_speech=expects_speech)
    foreign = [command for each in system.decoded.values() for command in each.commands if not command.is_own]
    if foreign and not options.allow_commands:
        raise UserError(
            f"{system.name} runs {foreign[0].text!r}, which no run of yours has. If you trust all that "
            f"{options.root}/exp/systems/*/system.json names, add --allow-commands true"
        )
    return system


def main() -> None:
    options = parse()
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(options.nj)  # for torch

    collection = Collection(options.input)
    ids = transcript_ids(collection)
    check_output(options.output, recordings=len(ids))
    refuse_overwriting([options.output], collection.files)
    system = (
        stored_system(options, expects_speech=collection.is_data_dir)
        if options.root
        else untrained_system(options.recogniser, options.language, options.system)
    )
    words, problems = transcribe(collection, ids, system)
    if words.spans:
        write_hypotheses(options.output, words, prefer_text=True)
    if problems and words.spans:
        problems.append(f"the other recordings' words are in {options.output}")
    problems.refuse()


if __name__ == "__main__":
    cli.run(main)
