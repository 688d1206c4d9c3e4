"""Parquet files, read by pandas and PyArrow."""

import io

import pandas as pd

from refimpl.files.source import Source, damaged_if_failing


def read_parquet(file: Source) -> pd.DataFrame:
    """Return the file's table."""
    try:
        from pyarrow.parquet import read_metadata
    except ImportError:
        raise ImportError("reading Parquet needs PyArrow: pip install pyarrow") from None
    data = file.data()
    with damaged_if_failing("a whole Parquet file"):
        about = read_metadata(io.BytesIO(data))
        stored = sum(about.row_group(k).total_byte_size for k in range(about.num_row_groups))
    file.check_unpacked_size(max(stored, 8 * about.num_rows * about.num_columns))
    with damaged_if_failing("a whole Parquet file"):
        return pd.read_parquet(io.BytesIO(data))
