"""The decoding graph, as Kaldi's recipes compose it."""

from pathlib import Path

from hushvote.asr.kaldi import call, command, run


def make_graph(lang: Path, model: Path, out: Path) -> None:
    """HCLG.fst for a trained model."""
    labels, disambiguation, clg = out / "ilabels", out / "disambig_tid.int", out / "CLG.fst"
    info = dict(line.split() for line in call("tree-info", model / "tree").decode().splitlines())
    context = {"context_size": info["context-width"], "central_position": info["central-position"]}
    determinise = command("fstdeterminizestar", use_log=True)
    run(
        command("fsttablecompose", lang / "L_disambig.fst", lang / "G.fst"),
        determinise,
        command("fstminimizeencoded"),
        command("fstpushspecial"),
        command("fstcomposecontext", labels, read_disambig_syms=lang / "disambig.int", **context),
        ["fstarcsort", "--sort_type=ilabel", "-", str(clg)],
    )
    run(
        command("make-h-transducer", labels, model / "tree", model / "final.mdl", disambig_syms_out=disambiguation),
        command("fsttablecompose", "-", clg),
        determinise,
        command("fstrmsymbols", disambiguation),
        command("fstrmepslocal"),
        command("fstminimizeencoded"),
        command("add-self-loops", model / "final.mdl", self_loop_scale=0.1, reorder=True),
        ["fstconvert", "--fst_type=const", "-", str(out / "HCLG.fst")],
    )
    for path in (labels, disambiguation, clg):
        path.unlink()
