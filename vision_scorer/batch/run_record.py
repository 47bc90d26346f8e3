"""What a batch was asked, kept with its results so that they can be made again without the command."""

import json
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from vision_scorer.batch.channel_files import ChannelFiles
from vision_scorer.batch.roster import ListedMatch, RosterPart
from vision_scorer.batch.sources import Source
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.text_files import read_small_file
from vision_scorer.matches.archive import Note
from vision_scorer.rules.formats import Format
from vision_scorer.system.files import write_atomically
from vision_scorer.system.outputs import begins_with

RUN_RECORD = "run.json"
is_run_record = begins_with(r'\{"kind":"crokinole-run"')


class RunRecord(BaseModel):
    """A run's files, and the roster as it was read. In the file, paths lead from the results folder."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["crokinole-run"] = "crokinole-run"
    version: Literal[1] = 1
    sources: list[Source]
    parts: list[RosterPart]
    listed: list[ListedMatch]  # from the roster or a schedule
    table_changes: dict[str, list[float]] = {}  # of each video's rounds
    notes: list[Note]  # from reading the roster
    options: dict[str, Any]  # keyword arguments of score_video, with a saved table as its JSON
    format: Format | None
    order: tuple[str, ...]
    corrections: str | None  # the file that was named, in place of the folder's own
    delimiter: str
    channel: ChannelFiles

    def save(self, folder: Path) -> None:
        """Write it into a results folder. Raises OSError."""

        def from_folder(path: str) -> str:
            try:
                return Path(os.path.relpath(path, folder.resolve())).as_posix()
            except ValueError:  # on another Windows drive
                return os.path.abspath(path)

        fields = self._with_paths(from_folder).model_dump()
        write_atomically(
            folder / RUN_RECORD, json.dumps(fields, default=os.fspath, separators=(",", ":")).encode()
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The record in a results folder. Raises BadOptionError."""
        path = folder / RUN_RECORD
        if not path.is_file():
            raise BadOptionError(
                f"{folder} has no {RUN_RECORD}. Give the results folder of `crokinole batch`, "
                "and run that again if an earlier version made it."
            )
        try:
            record = cls.model_validate(json.loads(read_small_file(path)))
        except ValueError:
            raise BadOptionError(
                f"{path} is damaged, or from a later version of the scorer. Run `crokinole batch` again."
            ) from None
        return record._with_paths(lambda own: os.path.normpath(folder.resolve() / own))

    def _with_paths(self, change: Callable[[str], str]) -> Self:
        sources = {each.name: replace(each, path=change(each.path)) for each in self.sources}
        parts = [replace(part, source=sources.get(part.file)) for part in self.parts]
        corrections = self.corrections and change(self.corrections)
        return self.model_copy(
            update={"sources": [*sources.values()], "parts": parts, "corrections": corrections}
        )
