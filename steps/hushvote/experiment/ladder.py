"""The acoustic models that a run can train: the fusion paper's ladder, and its last rung for other front-ends."""

from hushvote.experiment.options import Options
from hushvote.experiment.systems import FrontEnd, KaldiModel
from hushvote.recognisers.kaldi.settings import Training


def last_rungs(suffix: str, front_end: FrontEnd, tri2a: KaldiModel) -> list[KaldiModel]:
    """A front-end keeps every frame in its place, so tri2a's alignments hold for its features too."""
    tri2b = KaldiModel(f"tri2b{suffix}", Training.LDA_MLLT, tri2a.size, front_end, tri2a)
    return [tri2b, KaldiModel(f"tri3b{suffix}", Training.SPEAKER_ADAPTIVE, tri2a.size, front_end, tri2b)]


def kaldi_models(options: Options, plain: FrontEnd, hd_centre: FrontEnd) -> dict[str, KaldiModel]:
    mono0a = KaldiModel("mono0a", Training.MONOPHONES, (0, options.mono_gaussians), plain, None)
    tri1 = KaldiModel("tri1", Training.DELTAS, options.tri1_size, plain, mono0a)
    tri2a = KaldiModel("tri2a", Training.DELTAS, options.tri2_size, plain, tri1)
    models = [mono0a, tri1, tri2a, *last_rungs("", plain, tri2a), *last_rungs("-hd", hd_centre, tri2a)]
    return {model.name: model for model in models}
