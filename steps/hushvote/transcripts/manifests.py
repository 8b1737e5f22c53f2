"""Tables with a row for each utterance, as JSON, JSONL, CSV or TSV, and what their columns are called."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from hushvote.errors import UserError
from hushvote.transcripts.words import composed

ID = ("id", "utt_id", "utterance_id", "uttid", "utt", "key", "uid")
AUDIO = ("audio_filepath", "path", "audio", "audio_path", "file_name", "filename", "file", "wav", "wav_filename")
TEXT = ("text", "sentence", "transcript", "transcription", "wrd", "words")
PREDICTION = ("pred_text", "hypothesis", "hyp", "prediction")
REFERENCE = ("reference", "ref")
SPEAKER = ("speaker", "speaker_id", "spk_id", "spk", "client_id")
TITLE_ROWS = 10  # that may stand above a table's header


@dataclass(frozen=True)
class Row:
    place: str
    cells: dict[str, Any]

    def get(self, columns: Sequence[str]) -> str | None:
        """The first of these columns that the row has, as text."""
        for value in map(self.cells.get, columns):
            if isinstance(value, str | int | float):
                return composed(str(value)).strip()
        return None

    def seconds(self, column: str) -> float | None:
        if not (text := self.get([column])):
            return None
        if not re.fullmatch(r"\d+(\.\d*)?([eE][-+]?\d{1,2})?", text):
            raise UserError(f"{self.place}: expected {column} to be a number such as 1.25, not {text[:40]}")
        return float(text)


def _column_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def as_row(record: Any, place: str) -> Row:
    if not isinstance(record, dict):
        raise UserError(f'{place}: expected a JSON object, such as {{"id": ..., "text": ...}}')
    return Row(place, {_column_name(name): value for name, value in record.items()})


def json_rows(text: str, name: str) -> list[Row]:
    """JSON objects: one, a list of them, or one after another."""
    rows, decoder, end, line = [], json.JSONDecoder(), 0, 1
    next_value, counted = re.compile(r"\S"), 0
    while found := next_value.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, found.start())
        except (ValueError, RecursionError) as error:
            raise UserError(
                f"{name}:{getattr(error, 'lineno', line)}: not JSON ({getattr(error, 'msg', error)})"
            ) from None
        rows += [as_row(record, f"{name}:{line}") for record in (value if isinstance(value, list) else [value])]
    return rows


def _cells(text: str, name: str, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    # Common Voice's TSV has lone quotes, so there a quote counts only if it encloses the whole cell.
    quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)  # type: ignore[arg-type]
    try:
        for cells in reader:
            if delimiter == "\t":
                cells = [cell[1:-1].replace('""', '"') if re.fullmatch('".*"', cell) else cell for cell in cells]
            if any(map(str.strip, cells)):
                yield f"{name}:{reader.line_num}", cells
    except csv.Error as error:
        raise UserError(f"{name}:{reader.line_num}: {error}; a quote may be open") from None


def find_header(text: str) -> tuple[int, str] | None:
    """The number of lines above a table's header, and its delimiter."""
    for above, line in enumerate(text.split("\n", TITLE_ROWS)[:TITLE_ROWS]):
        for delimiter in "\t,;|":
            names = {_column_name(cell.strip(' "')) for cell in line.split(delimiter)}
            if names & {*TEXT, *PREDICTION, *REFERENCE} and names & {*ID, *AUDIO, "start"}:
                return above, delimiter
    return None


def _headless_rows(text: str, name: str) -> Iterator[Row]:
    """Two columns without a header are the id and the text."""
    delimiter = "\t" if "\t" in text else ","
    for index, (place, cells) in enumerate(_cells(text, name, delimiter)):
        looks_like_a_header = index == 0 and not re.search(r"\d", cells[0])
        if len(cells) > 2 or len(cells[0].split()) > 1 or looks_like_a_header:
            raise UserError(
                f"{place}: expected a header with a column for the id ({', '.join(ID[:2] + AUDIO[:2])}, ...) "
                f"and one for the words ({', '.join(TEXT[:3])}, ...)"
            )
        yield Row(place, {"id": cells[0], "text": "".join(cells[1:])})


def table_rows(text: str, name: str) -> list[Row]:
    if not (found := find_header(text)):
        return list(_headless_rows(text, name))
    above, delimiter = found
    (_, header), *lines = _cells("\n" * above + text.split("\n", above)[-1], name, delimiter)
    columns = list(map(_column_name, header))
    if repeated := [column for column in (*ID, *AUDIO, *TEXT) if columns.count(column) > 1]:
        raise UserError(f"{name}: has two columns called {repeated[0]}")
    rows = []
    for place, cells in lines:
        if any(map(str.strip, cells[len(columns) :])):
            raise UserError(f"{place}: has more cells than the header; put text that holds a {delimiter!r} in quotes")
        if len(cells) == 1 and delimiter != "\t":  # a tab at the end of a line is often trimmed away
            raise UserError(f"{place}: has one cell, and the header {len(columns)}")
        if cells != header:  # joined files repeat it
            rows.append(Row(place, dict.fromkeys(columns, "") | dict(zip(columns, cells))))
    return rows


def ids_of_files(paths: Sequence[str]) -> list[str]:
    """The files' names without their suffix, after as many of their folders as it takes to tell them apart."""
    parts = [PurePosixPath(composed(path).replace("\\", "/")) for path in paths]
    names = [(*path.parent.parts, path.stem) for path in parts]
    depth = 1
    while len({name[-depth:] for name in names}) < len(set(names)):
        depth += 1
    return ["_".join("-".join(name[-depth:]).split()) for name in names]


def ids_of_rows(rows: Sequence[Row]) -> list[str]:
    """Each row's own id, or else one from the name of its sound and any offset in that."""
    keys: dict[str, str] = {}
    for row, from_name in zip(rows, ids_of_files([row.get(AUDIO) or "" for row in rows])):
        if offset := row.seconds("offset"):
            from_name += f"-{round(100 * offset):07}"
        if not (key := "_".join((row.get(ID) or from_name).split())):
            raise UserError(f"{row.place}: has no id ({', '.join(ID[:2] + AUDIO[:2])}, ...)")
        if key in keys:
            raise UserError(f"{row.place}: the id {key} is already used at {keys[key]}")
        keys[key] = row.place
    return list(keys)


def without_cuts(rows: Sequence[Row]) -> list[Row]:
    """Each of lhotse's cuts as its supervisions, which learn their cut."""
    flat = []
    for row in rows:
        if isinstance(supervisions := row.cells.get("supervisions"), list):
            flat += [Row(row.place, as_row(each, row.place).cells | {"cut": row.cells}) for each in supervisions]
        else:
            flat.append(row)
    return flat
