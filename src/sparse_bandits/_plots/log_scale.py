"""This module defines a log scale that places points alike on every processor.

Processors differ in the last bit of a logarithm. That is enough to change a pixel, as a point at a
power of ten may lie exactly between two.
"""

from typing import Any

import numpy as np
from matplotlib.scale import LogScale, LogTransform


class _RoundedLog(LogTransform):
    def transform_non_affine(self, values: Any) -> Any:
        return np.round(np.asanyarray(super().transform_non_affine(values)), 8)


class RoundedLogScale(LogScale):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        # Matplotlib 3.10 passes an axis, and 3.11 warns of a signature that names one.
        super().__init__(*arguments, **options)

    def get_transform(self) -> LogTransform:
        return _RoundedLog(self.base)
