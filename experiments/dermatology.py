"""The groups and the split of Kornoushenko's Dermatology study (section 6)."""

import numpy as np

# Table 1 of the paper: the attributes that bear on each disease, numbered from 1.
TABLE_1 = (
    (20, 22, 21, 28, 16, 10, 9, 19, 24, 3, 26, 29, 6, 33, 12, 27),
    (28, 20, 22, 5, 26, 21, 9, 24, 27, 16, 29, 6, 12, 25, 8, 33),
    (33, 27, 29, 6, 12, 25, 8, 21, 14, 20, 22, 16, 9, 10, 4, 23),
    (21, 9, 20, 22, 10, 28, 33, 27, 6, 12, 25, 8, 23, 29, 24, 4),
    (15, 5, 14, 20, 10, 9, 22, 26, 28, 24, 27, 29, 6, 12, 25, 33),
    (7, 31, 5, 22, 26, 21, 24, 30, 27, 29, 6, 12, 8, 15, 33, 19),
)


def paper_groups() -> dict[str, list[int]]:
    """Return the paper's group for each disease, as column positions counted from 0."""
    return {f"disease_{j}": [k - 1 for k in row] for j, row in enumerate(TABLE_1, start=1)}


def alternate_split(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the first, third, ... rows for training, and the others for testing."""
    return np.arange(0, n_rows, 2), np.arange(1, n_rows, 2)
