"""The acoustic models that a run can train: the fusion paper's ladder, and its last rung for other front-ends."""

from dataclasses import replace

from hushvote.experiment.options import Options
from hushvote.experiment.systems import FrontEnd, KaldiModel
from hushvote.recognisers.kaldi.settings import Size, Training

TRI1_SHARES = (0.8, 0.7)  # of the size that suits the later rungs
MULTI_SHARES = (1.2, 1.5)


def last_rungs(suffix: str, front_end: FrontEnd, tri2a: KaldiModel, *, is_multi: bool = False) -> list[KaldiModel]:
    """Neither a front-end nor a noise moves any frame, so tri2a's alignments hold for their features too."""
    size = replace(tri2a.size, shares=MULTI_SHARES) if is_multi else tri2a.size
    tri2b = KaldiModel(f"tri2b{suffix}", Training.LDA_MLLT, size, front_end, tri2a, is_multi)
    return [tri2b, KaldiModel(f"tri3b{suffix}", Training.SPEAKER_ADAPTIVE, size, front_end, tri2b, is_multi)]


class Ladder:
    def __init__(self, options: Options, plain: FrontEnd, hd_centre: FrontEnd) -> None:
        mono0a = KaldiModel("mono0a", Training.MONOPHONES, Size((0, options.mono_gaussians)), plain, None)
        tri1_size = Size(options.tri1_size) if options.tri1_size else Size(None, TRI1_SHARES)
        tri1 = KaldiModel("tri1", Training.DELTAS, tri1_size, plain, mono0a)
        self.tri2a = KaldiModel("tri2a", Training.DELTAS, Size(options.tri2_size), plain, tri1)
        later = [*last_rungs("", plain, self.tri2a), *last_rungs("-hd", hd_centre, self.tri2a)]
        self.clean = {model.name: model for model in (mono0a, tri1, self.tri2a, *later)}

    def multi(self, front_end: FrontEnd) -> KaldiModel:
        return last_rungs(f"-multi-{front_end.name}", front_end, self.tri2a, is_multi=True)[-1]
