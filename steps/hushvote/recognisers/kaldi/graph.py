"""The decoding graph, as Kaldi's recipes compose it."""

import shutil
from pathlib import Path

from hushvote.recognisers.kaldi.lang import phones_file
from hushvote.recognisers.kaldi.programs import call, command, run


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
        command("fstcomposecontext", labels, read_disambig_syms=phones_file(lang, "disambig.int"), **context),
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
    for table in (
        lang / "words.txt",
        lang / "phones.txt",
        *lang.glob("phones/*"),
    ):  # where Kaldi's scripts look for them
        (out / table.relative_to(lang)).parent.mkdir(exist_ok=True)
        shutil.copyfile(table, out / table.relative_to(lang))
