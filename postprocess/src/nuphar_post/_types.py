"""Names that all modules share."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Table = dict[str, Array]
AXES = ("x", "y", "z")
