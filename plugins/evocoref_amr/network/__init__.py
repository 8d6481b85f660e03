"""The torch modules of VG-AMRCoref (Li et al., 2022). Equation numbers are the paper's."""

from evocoref.errors import import_extra

import_extra("torch", "amr")
import_extra("safetensors", "amr")
