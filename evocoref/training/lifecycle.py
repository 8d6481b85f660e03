"""The steps that `evolve`, `discover`, `sweep` and the review's Retrain share.

`open_run` locks the folder and merges the settings, `begin` stores them, and `finish` writes a trained model
with its calibration, scores and report. A command adds only its own search.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from evocoref.errors import EvocorefError
from evocoref.evolution import Generation
from evocoref.formats import ReadOptions
from evocoref.model import Model
from evocoref.resolving.linker import VoteLinker
from evocoref.runtime.guards import sole_writer
from evocoref.training import folder as files
from evocoref.training.evaluation import Evaluation
from evocoref.training.parts import check_given_again


@dataclass
class OpenRun:
    command: str
    settings: dict[str, Any]  # those that were given, and on resuming the stored ones for the rest
    read_options: ReadOptions
    out: Path | None
    resume: bool
    folder: Path = field(init=False)  # this and the next are set by `begin`
    record: dict[str, Any] = field(init=False)  # what run.json holds

    def begin(self, name: str, settings: Mapping[str, Any]) -> None:
        """Take the folder, and store the final settings. Until this call, bad input leaves nothing behind.

        Without `out`, the folder is a new one called after `name`.
        """
        self.folder = self.out or files.new_folder(name)
        self.record = {"command": self.command, **settings, "reading": self.read_options.flags()}
        if not self.resume:
            files.clear_earlier_run(self.folder, self.record)
            files.write_record(self.folder, self.record)

    def finish(
        self,
        trained: VoteLinker,
        evaluation: Evaluation,
        summary: Mapping[str, Any],
        history: Sequence[Generation] = (),
        plot_title: str = "",
        **report: Any,
    ) -> Model:
        """Write the calibrated model, run.json, the history and the report, and return the model as saved.

        `summary` is added to run.json, and `report` has further arguments of `write_run_page`.
        """
        from evocoref.reports.plots import plot_fitness
        from evocoref.reports.run_page import write_run_page

        folder, voter = self.folder, trained.voter
        calibration = evaluation.calibration or trained.model.calibration
        model = replace(trained.model, calibration=calibration, path=folder / files.MODEL)
        if voter.network:
            voter.network.save(folder)
        files.clear_rule_files(folder)
        model.save(folder / files.MODEL)
        if model.rules:
            files.write_rule_file(model, voter.votes, folder / files.RULE_FILE, files.MODEL)

        self.record |= {"held_out_documents": len(evaluation.gold) if evaluation.held_out else 0, **summary}
        scores = {name: found.to_json() for name, found in evaluation.scores.items()}
        files.write_record(folder, self.record | {"scores": scores})
        if history:
            files.write_table(folder / files.HISTORY, history)
            on_dev = bool(self.record["dev"]) and history[-1].dev is not None
            plot_fitness(
                {folder.name: history}, folder / files.PLOT, plot_title, self.record["fitness"], on_dev
            )
        write_run_page(
            folder / files.REPORT,
            run=self.record,
            history=history,
            scores=evaluation.scores,
            descriptions={heuristic.name: heuristic.description for heuristic in voter.votes.heuristics},
            in_words=trained.in_words,
            **report,
        )
        return model


@contextmanager
def open_run(
    command: str,
    given: Mapping[str, Any] = {},
    names: Collection[str] = (),
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    read_options: ReadOptions | None = None,
) -> Iterator[OpenRun]:
    """Lock the folder `out`, and check that the command may use it. `names` are the command's settings."""
    if unknown := [name for name in given if name not in names]:
        raise EvocorefError(f"{command} has no setting {unknown[0]!r}. It has: {', '.join(names)}")
    folder = None if out is None else Path(out)
    if resume and not folder:
        raise EvocorefError("--resume needs --out, the folder to resume")
    settings, read_options = dict(given), read_options or ReadOptions()
    with sole_writer(folder):
        if folder and resume:
            record = files.read_record_to_resume(folder, command)
            check_given_again(folder, record, given)
            record.pop("evaluations", None)  # that is how many were made
            if record["budget"] is not None:
                record["evaluations"] = record["budget"]
            if "evaluations" in given and (given["evaluations"] or record.get("generations") is None):
                record.pop("generations", None)  # a new budget replaces the old limit
            if "backend" in given:
                record["scheduler"] = None  # it belongs to the old backend
            settings = {name: record[name] for name in names if name in record} | settings
            read_options = read_options.resumed(record["reading"])
        elif folder:
            files.check_free(folder, overwrite)
        yield OpenRun(command, settings, read_options, folder, resume)
