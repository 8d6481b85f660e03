"""Coreference over AMR and UMR graphs. Importing this package loads neither torch nor penman."""

from evocoref.runtime.old_paths import keep_old_paths

keep_old_paths(__name__, {"network.committee": "network.ensemble"})
keep_old_paths(
    __name__,
    {
        "hybrid": "votes",
        "network.curves": "curves",
        "network.devices": "devices",
        "network.outlook": "link_context",
        "text.committee": "text.ensemble",
        "text.{design,inputs,modules,training,votes}": "text",
        "transformer": "frozen_encoder",
    },
    to_package="evocoref_neural",
)
