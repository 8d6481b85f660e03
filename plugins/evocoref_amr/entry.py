"""The entry point `vgae`. It imports torch when called, so a missing extra is not a broken plugin."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evocoref_amr.network.resolver import NetworkResolver


def open_network(folder: Path) -> "NetworkResolver":
    from evocoref_amr.network.resolver import NetworkResolver

    return NetworkResolver.load(folder)
