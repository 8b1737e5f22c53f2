"""What we compute in Kaldi's place, against its own binaries, on the tiny run's tri3b."""

import gzip
from dataclasses import replace

import numpy as np
import pytest

from hushvote.corpora.datadir import read_fields
from hushvote.errors import UserError
from hushvote.recognisers.kaldi.archives import read_matrices, write_matrices
from hushvote.recognisers.kaldi.coarse import coarsened
from hushvote.recognisers.kaldi.decoding import Decoder, format_alignments, parse_alignments
from hushvote.recognisers.kaldi.lattices import best_paths, confident_words
from hushvote.recognisers.kaldi.programs import STREAM, TEXT_STREAM, ark, call, command, run
from hushvote.recognisers.kaldi.settings import FirstPasses, Search

PASS = FirstPasses(1, Search(14, 10, 500), stride=1, gaussians=1, silence_weight=0.01)


@pytest.fixture
def decoder(tiny_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tiny_run.work)
    exp = tiny_run.work / "exp"
    decoder = Decoder(
        exp / "tri3b",
        exp / "tri3b/graph",
        (exp / "features/cmn/test_clean/1/feats.ark").read_bytes(),
        list(read_fields(tiny_run.work / "data/test_clean/spk2utt").values()),
    )
    with (tmp_path / "feats.ark").open("wb") as archive:
        write_matrices(archive, decoder.unadapted.items())
    return decoder


def test_likelihoods(decoder, tmp_path):
    for key, expected in read_matrices(
        call("gmm-compute-likes", "exp/tri3b/final.mdl", ark(tmp_path / "feats.ark"), STREAM)
    ):
        assert np.allclose(decoder.final.log_likelihoods(decoder.unadapted[key]), expected, rtol=1e-3, atol=0.02)


def test_coarse_models_are_kaldis_mixed_down_ones(decoder, tmp_path):
    """With one Gaussian to a pdf, both must agree. With all of them, nothing may change."""
    pdfs, single = len(decoder.final.bounds) - 1, tmp_path / "single.mdl"
    call("gmm-mixup", "exp/tri3b/final.mdl", "exp/tri3b/final.occs", single, mix_down=pdfs)
    key, expected = next(iter(read_matrices(call("gmm-compute-likes", single, ark(tmp_path / "feats.ark"), STREAM))))
    none, half, whole = (
        coarsened(decoder.final, share).log_likelihoods(decoder.unadapted[key]) for share in (0, 0.6, 1)
    )
    assert np.allclose(none, expected, rtol=1e-3, atol=0.02)
    assert np.allclose(whole, decoder.final.log_likelihoods(decoder.unadapted[key]), rtol=1e-3, atol=0.02)
    assert 0 < np.abs(half - whole).mean() < np.abs(none - whole).mean()


@pytest.mark.parametrize("silence_weight", [0, 0.01, 0.5])
def test_fmllr(decoder, tmp_path, silence_weight):
    alignments, features = decoder.best_paths(PASS), ark(tmp_path / "feats.ark")
    transforms = run(
        command("ali-to-post", STREAM, STREAM),
        command("weight-silence-post", silence_weight, "1:2", "exp/tri3b/final.mdl", STREAM, STREAM),
        command("gmm-post-to-gpost", "exp/tri3b/final.alimdl", features, STREAM, STREAM),
        command(
            "gmm-est-fmllr-gpost",
            "exp/tri3b/final.mdl",
            features,
            STREAM,
            STREAM,
            spk2utt="ark:data/test_clean/spk2utt",
        ),
        feed=format_alignments(alignments),
    )
    speakers = read_fields(decoder.model.parents[2] / "data/test_clean/spk2utt")
    decoder.adapt(alignments, silence_weight)
    for speaker, transform in read_matrices(transforms):
        frames = decoder.unadapted[speakers[speaker][0]]
        expected = frames @ transform[:, :-1].T + transform[:, -1]
        assert (
            np.abs(decoder.features[speakers[speaker][0]] - expected).mean() < 0.02 * np.abs(frames - expected).mean()
        )


@pytest.mark.parametrize("stride", [1.5, 2])
def test_skipping_frames_still_aligns_every_frame_and_nearly_alike(decoder, stride):
    whole, strided = (decoder.best_paths(replace(PASS, stride=each)) for each in (1, stride))
    assert {key: len(ids) for key, ids in strided.items()} == {key: len(each) for key, each in decoder.features.items()}
    silences = [decoder.final.is_silence[np.concatenate(list(each.values()))] for each in (whole, strided)]
    assert 0.9 < np.mean(silences[0] == silences[1]) < 1


def test_best_paths_under_any_weights(tiny_run):
    exp, grid = tiny_run.work / "exp", [(4.0, -6.0), (14.0, 0.0), (40.0, 9.0)]
    lattices = b"".join(gzip.decompress(path.read_bytes()) for path in exp.glob("decode/tri1/test__*/1/lat.gz"))
    ours = best_paths(lattices, grid)
    assert any(len(set(paths)) > 1 for paths in ours.values())
    for index, (weight, penalty) in enumerate(grid):
        add = command("lattice-add-penalty", STREAM, STREAM, word_ins_penalty=penalty)
        text = run(add, command("lattice-best-path", STREAM, TEXT_STREAM, acoustic_scale=1 / weight), feed=lattices)
        assert {key: paths[index] for key, paths in ours.items()} == {
            key: tuple(words) for key, words in parse_alignments(text).items()
        }
        timed = confident_words(lattices, tiny_run.work / "data/lang_test", exp / "tri1", (weight, penalty))
        assert [row[3] for row in timed] == [word for paths in ours.values() for word in paths[index]]


def test_a_failure_anywhere_in_a_pipe_is_named():
    with pytest.raises(UserError, match="splice-feats failed"):
        run(command("splice-feats", "ark:absent", STREAM), command("copy-feats", STREAM, STREAM))


def test_the_folders_hold_what_kaldis_scripts_look_for(tiny_run):
    lists = ["silence", "nonsilence", "optional_silence", "context_indep", "disambig"]
    files = [f"phones/{name}.{suffix}" for name in lists for suffix in ("txt", "int", "csl")]
    files += [
        f"phones/{name}.{suffix}"
        for name in ("sets", "roots", "extra_questions", "word_boundary")
        for suffix in ("txt", "int")
    ]
    for lang in (tiny_run.work / "data/lang", tiny_run.work / "data/lang_test"):
        assert all((lang / name).stat().st_size for name in (*files, "L.fst", "L_disambig.fst", "topo"))
        phones, words = (read_fields(lang / name) for name in ("phones.txt", "words.txt"))
        for name in lists:
            numbers = [phones[phone][0] for phone in (lang / f"phones/{name}.txt").read_text().split()]
            assert (lang / f"phones/{name}.csl").read_text() == ":".join(numbers) + "\n"
        assert words[(lang / "oov.txt").read_text().strip()] == (lang / "oov.int").read_text().split()
    model = tiny_run.work / "exp/tri3b"
    assert (model / "splice_opts").read_text() == "--left-context=3 --right-context=3\n"
    assert all(
        (model / name).exists() for name in ("final.occs", "phones.txt", "graph/words.txt", "graph/phones/silence.csl")
    )
