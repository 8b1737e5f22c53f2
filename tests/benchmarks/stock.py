"""Stock Kaldi's two-pass fMLLR decoding, the peer for ours."""

import tempfile
from pathlib import Path

from hushvote.recognisers.kaldi.features import adapted, transformed
from hushvote.recognisers.kaldi.programs import STREAM, ark, call, command, run

LM_WEIGHT, SILENCE_WEIGHT = 12, 0.01
STOCK = (10, 2000, 13, 7000, 6)  # beam and max-active of each pass, then the lattice beam


def decode(shard, *, graph, lm_weight, beams=STOCK, silence_weight=SILENCE_WEIGHT):
    """The shard's lattices."""
    with tempfile.TemporaryDirectory() as scratch:
        return _decode(Path(scratch), shard.model, graph, shard.mfcc, shard.spk2utt, lm_weight, beams, silence_weight)


def _decode(out, model, graph, mfcc, spk2utt, lm_weight, beams, silence_weight):
    first_beam, first_active, beam, active, lattice_beam = beams
    final, alignment_model, scale = model / "final.mdl", model / "final.alimdl", {"acoustic_scale": 1 / lm_weight}
    plain, moved, first, second = (ark(out / name) for name in ("plain", "moved", "first", "second"))
    speakers, utt2spk = {"spk2utt": ark(spk2utt)}, out / "utt2spk"
    lines = map(str.split, spk2utt.read_text().splitlines())
    utt2spk.write_text("".join(f"{key} {speaker}\n" for speaker, *keys in lines for key in keys))
    search = {"lattice_beam": lattice_beam, "allow_partial": True, **scale}

    def posteriors(lattices, by):
        return command("lattice-to-post", lattices, STREAM, **scale), command(
            "weight-silence-post", silence_weight, "1:2", by, STREAM, STREAM
        )

    run(*transformed(model, ark(mfcc), plain))
    call(
        "gmm-latgen-faster",
        alignment_model,
        graph / "HCLG.fst",
        plain,
        first,
        beam=first_beam,
        max_active=first_active,
        **search,
    )
    run(
        *posteriors(first, alignment_model),
        command("gmm-post-to-gpost", alignment_model, plain, STREAM, STREAM),
        command("gmm-est-fmllr-gpost", final, plain, STREAM, ark(out / "one"), **speakers),
    )
    run(adapted(out / "one", utt2spk, plain, moved))
    call(
        "gmm-latgen-faster",
        final,
        graph / "HCLG.fst",
        moved,
        second,
        beam=beam,
        max_active=active,
        determinize_lattice=False,
        **search,
    )
    run(
        command("lattice-determinize-pruned", second, STREAM, beam=4, **scale),
        *posteriors(STREAM, final),
        command("gmm-est-fmllr", final, moved, STREAM, ark(out / "two"), **speakers),
    )
    call("compose-transforms", ark(out / "two"), ark(out / "one"), ark(out / "both"), b_is_affine=True)
    run(adapted(out / "both", utt2spk, plain, moved))
    rescore = command("gmm-rescore-lattice", final, second, moved, STREAM)
    return run(rescore, command("lattice-determinize-pruned", STREAM, STREAM, beam=lattice_beam, **scale))
