"""Packing one system of a run into a folder of its own, laid out as the work directory is."""

import shutil
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import write_json
from hushvote.output_folder import OutputFolder
from hushvote.transcribing.description import NAME
from hushvote.transcribing.stored import EXPORT, EXPORT_FORMAT, StoredSystem
from hushvote.transcribing.votes import LEARNT_VOTE


def export(system: StoredSystem, target: Path) -> list[Path]:
    """Returns the files written. Like every step, it replaces only what hushvote wrote there."""
    own = (system.folder(name) / file for name in system.choices for file in ("choice.json", NAME, LEARNT_VOTE))
    files = [*filter(Path.exists, own), *(file for each in system.decoded.values() for file in each.files)]
    copies = {target / file.relative_to(system.root): file for file in files}
    if target.resolve() == system.root.resolve() or target.is_file():
        raise UserError(f"{target} is {'a file' if target.is_file() else 'the input'}; name a new folder")
    folder = OutputFolder(target)
    folder.refuse_foreign([*copies, target / EXPORT])
    if (target / EXPORT).exists():  # so that nothing of the earlier export goes along unseen
        folder.remove_own(target / "exp", target / "data")
    for copy, file in copies.items():
        with folder.writing(copy) as temporary:
            shutil.copyfile(file, temporary)
    with folder.writing(target / EXPORT) as temporary:
        write_json(temporary, {"format": EXPORT_FORMAT, "system": system.name})
    return [*copies, target / EXPORT]
