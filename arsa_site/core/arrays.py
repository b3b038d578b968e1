"""The type of named arrays, as stored in `.npz` files and passed between workers."""

import numpy as np

type Arrays = dict[str, np.ndarray]
