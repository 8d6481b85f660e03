"""Semantic graphs for text, and the set `hybrid-vgae`, which uses them. Importing this loads no torch."""

from dataclasses import replace

from evocoref.language import Language
from evocoref.voting import VoteSet
from evocoref_neural.hybrid import TextNetworks, hybrid_set, linking_design

LATENT = 16


def vgae_hybrid_set(language: Language) -> VoteSet | None:
    """Build the set `hybrid-vgae`: the set `hybrid`, with a network that has a graph encoder."""
    votes = hybrid_set(language)
    description = "The full votes, and those of networks over a frozen transformer and a graph autoencoder."
    networks = TextNetworks(replace(linking_design(language.code), latent=LATENT))
    return votes and replace(votes, description=description, network=networks)
