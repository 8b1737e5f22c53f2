"""Miniature copies of the licensed corpora, in the layouts that people have, with synthetic speech."""

import gzip

import numpy as np
import scipy.io

import tiny
from helpers import hiss, put, save, syllables
from hushvote.audio.reading import read
from hushvote.audio.synthetic import generate
from hushvote.audio.writing import to_pcm
from hushvote.recognisers.kaldi.lm import estimate_bigram

TIMIT_LAYOUTS = ("ldc", "lower", "kaggle", "shorten")


def timit(root, layout="ldc"):
    for index, speaker in enumerate(
        ("TRAIN/DR1/FCJF0", "TRAIN/DR1/MCPM0", "TRAIN/DR2/FAEM0", "TEST/DR1/FAKS0", "TEST/DR3/MJMP0")
    ):
        for sentence in ("SA1", "SX37"):
            name, sound = f"{speaker}/{sentence}.WAV", syllables(2.608, index * len(sentence))
            if layout == "shorten":
                put(root / name, shorten_sphere(sound))
            elif layout == "lower":
                save(root / "timit" / name.lower(), sound)
            else:
                path = save(root / ("data" if layout == "kaggle" else "TIMIT") / name, sound, format="NIST")
                put(path.with_suffix(".TXT"), "0 41600 Not read.\n")
                if layout == "kaggle":
                    save(path.with_name(f"{path.name}.wav"), sound)
    return root


def noisex(root):
    save(root / "machinegun.wav", generate("machinegun")[:160000:2], 8000, "PCM_U8")
    scipy.io.savemat(root / "volvo.mat", {"volvo": 20000 * generate("rumble")[:160000, None].astype(float)})
    return root


def arpa(ngrams):
    lines = ["As CMU's toolkit has it: \\data\\", "ngram 1=nr", "\\1-grams:", "p_1 wd_1", "\\end\\", "", "\\data\\"]
    lines += [f"ngram {order}={sum(len(each) == order for each in ngrams)}" for order in (1, 2)]
    for order in (1, 2):
        lines += ["", f"\\{order}-grams:"]
        lines += [
            f"{p:.4f} {' '.join(words).replace('S>', 's>')} {back or ''}"
            for words, (p, back) in ngrams.items()
            if len(words) == order
        ]
    return "\n".join([*lines, "", "\\end\\", ""])


def unix_compress(content):
    """The format of .Z files, with nine-bit literals alone, which a header that allows no more makes valid."""
    codes = []
    for start in range(0, len(content), 127):  # clearing the table in time keeps the codes at nine bits
        block = list(content[start : start + 127])
        codes += block + [256] * (len(block) == 127)
    packed = sum(code << (9 * index) for index, code in enumerate(codes))
    return b"\x1f\x9d\x90" + packed.to_bytes(-(-9 * len(codes) // 8), "little")


def aurora4_and_wsj0(aurora4, wsj0, *, nested=True, speech=None):
    """`nested` puts dev under a further folder and WSJ0 below its disc's, with upper-case audio names."""
    sets, speakers, dots = speech or tiny.speech(), {}, {}
    wsj0 = wsj0 / "11-13.1/wsj0" if nested else wsj0
    for name, utterances in sets.items():
        ids = [
            f"{speakers.setdefault(each.speaker, f'{len(speakers):03}')}c02{n % 100:02}"
            for n, each in enumerate(utterances)
        ]
        for key, each in zip(ids, utterances):
            marked = ["[loud_breath]"] * (key[-1] == "1") + [
                f"<{each.words[0].lower()}>",
                "[<pop]",
                *each.words[1:],
                *["\\,COMMA"] * (key[-1] == "2"),
                ".",
            ]
            dots.setdefault(key[:6], []).append(f"{' '.join(marked)} ({key})\n")
        for number in range(1, 2 if name == "train" else 8):
            folder = {"train": "train_clean", "dev": f"devtest_{number:02}_16k_all", "test": f"test{number:02}"}[name]
            stored = f"devtest{number:02}_16k/{folder}" if nested and name == "dev" else folder
            for key, each in zip(ids, utterances):
                sound = read(each.source)
                noisy = to_pcm(sound + hiss(10, 0.0005 * (number - 1), number)[: len(sound)])
                put(
                    aurora4 / stored / (f"{key}.wv1".upper() if nested else f"{key}.wv1"), noisy.astype(">i2").tobytes()
                )
            listing = {
                "train": "training_clean_sennh",
                "dev": f"devtest{number:02}_1206",
                "test": f"test{number:02}_0330",
            }[name]
            put(
                aurora4 / f"lists/{listing}_16k.list",
                "; a comment\n" + "".join(f"{folder}/{key}.wv1 more\n" for key in ids),
            )
    for stem, lines in dots.items():
        put(wsj0 / f"transcrp/dots/{stem[:3]}/{stem}00.dot", "".join(lines))
    sentences = [[word.upper() for word in each.words] for each in sets["train"]]
    model = arpa(estimate_bigram(sentences, set(np.concatenate(sentences)))).encode()
    put(
        wsj0 / "doc/lng_modl/base_lm" / ("bcb05cnp.z" if nested else "tcb05cnp.z"),
        unix_compress(model) if nested else gzip.compress(model),
    )


def shorten_sphere(samples):
    """A SPHERE file as on WSJ0's discs: shorten, here with first differences alone. It takes whole blocks of 256."""
    bits = []

    def unsigned(value, width):
        bits.append("0" * (value >> width) + "1" + format(value & (1 << width) - 1, f"0{width}b")[:width])

    def long(value):
        unsigned(value.bit_length(), 2)
        unsigned(value, value.bit_length())

    for field in (5, 1, 256, 0, 0, 0):  # signed 16 bits, mono, the block's size, no LPC, no means, nothing skipped
        long(field)
    for block in np.diff(to_pcm(samples).astype(int), prepend=0).reshape(-1, 256).tolist():
        unsigned(1, 2)
        unsigned(8, 3)
        for step in block:
            unsigned(2 * step if step >= 0 else -2 * step - 1, 9)
    unsigned(4, 2)
    stream = "".join(bits)
    stream += "0" * (-len(stream) % 32)
    header = f"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {len(samples)}\nsample_rate -i 16000\n"
    header += (
        "sample_n_bytes -i 2\nsample_byte_format -s2 01\nsample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    )
    return header.encode().ljust(1024) + b"ajkg\2" + int(stream, 2).to_bytes(len(stream) // 8)
