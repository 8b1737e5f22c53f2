"""Running a model of transformers on utterances of any length."""

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import torch
import transformers

from hushvote.arrays import Array
from hushvote.audio.level import without_offset
from hushvote.audio.pauses import cut_at_pauses
from hushvote.audio.source import RATE
from hushvote.errors import UserError
from hushvote.recognisers.ctc import Ctc
from hushvote.recognisers.ready_made import Pretrained
from hushvote.recognisers.whisper import Whisper
from hushvote.transcripts.hypotheses import Hypotheses, Word

LONGEST = 30  # seconds; Whisper takes no more, and a CTC model's cost grows with the square
SHORTEST = RATE // 10


@functools.lru_cache(maxsize=1)
def _load(folder: Path, is_whisper: bool, language: str) -> Whisper | Ctc:
    # oneDNN and torch each keep 1,024 compiled kernels. Every new length adds some, until they fill gigabytes.
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "64")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device, dtype = ("cuda", torch.float16) if torch.cuda.is_available() else ("cpu", torch.float32)
    kind = transformers.WhisperForConditionalGeneration if is_whisper else transformers.AutoModelForCTC
    try:
        model = kind.from_pretrained(folder, dtype=dtype, local_files_only=True).to(device).eval()
        extractor = transformers.AutoFeatureExtractor.from_pretrained(folder, local_files_only=True)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, local_files_only=True)
    except (OSError, ValueError) as error:
        raise UserError(f"the model in {folder} cannot be loaded: {error}") from None
    if extractor.sampling_rate != RATE:
        raise UserError(f"the model in {folder} takes {extractor.sampling_rate} Hz; give it as a command")
    return Whisper(model, extractor, tokenizer, language) if is_whisper else Ctc(model, extractor, tokenizer)


@contextlib.contextmanager
def _fast_products() -> Iterator[None]:
    """Torch then multiplies through oneDNN, which is far faster than MKL on AMD's processors.

    With AMX it would round to bfloat16, in which the words depend on the number of threads.
    """
    precision, processor = torch.get_float32_matmul_precision(), torch.cpu.get_capabilities()
    if processor.get("avx512_f") and not processor.get("amx_bf16"):
        torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(precision)


def recognise(recogniser: Pretrained, speakers: Iterable[dict[str, Array]]) -> Hypotheses:
    model = _load(recogniser.folder, recogniser.is_whisper, recogniser.language)
    words: dict[str, list[Word]] = {}
    for speaker in speakers:
        words |= {key: [] for key in speaker}
        stretches = [(key, span) for key, samples in speaker.items() for span in cut_at_pauses(samples, LONGEST)]
        # Models make words up for digital silence.
        stretches = [
            (key, span)
            for key, span in stretches
            if span.stop - span.start >= SHORTEST and speaker[key][span].std() > 0
        ]
        with torch.inference_mode(), _fast_products():
            heard = model.recognise([without_offset(speaker[key][span]) for key, span in stretches])
        for (key, span), stretch in zip(stretches, heard):
            words[key] += [word._replace(start=word.start + span.start / RATE) for word in stretch]
    return Hypotheses.from_words(words)
