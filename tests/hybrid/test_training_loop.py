"""The training loop that every network shares."""

import pytest
import torch

from evocoref_neural.training import TrainingStep, fit


@pytest.mark.parametrize(
    ("dev", "epochs_run", "epoch_kept"),
    [([1, 5, 4, 3, 9], 4, 2), ([5, 5, 5, 9], 3, 3), ([0, 0, 0, 0, 2, 1], 6, 5), (None, 6, 6)],
    ids=["falling", "tied", "a slow start", "no dev"],
)
def test_it_stops_when_dev_gains_nothing_and_keeps_the_best_epoch(dev, epochs_run, epoch_kept):
    module, scores = torch.nn.ParameterList([torch.zeros(())]), iter(dev or ())
    history = fit(
        module,
        torch.optim.SGD(module.parameters()),
        lambda epoch: [TrainingStep({"loss": -module[0]}, [1.0])],  # the parameter counts the epochs
        epochs=6,
        documents=2,
        dev_scores=dev and (lambda: {"f1": next(scores)}),
        patience=2,
    )
    assert [row["loss"] for row in history] == [-epoch / 2 for epoch in range(epochs_run)]
    assert module[0].item() == epoch_kept
