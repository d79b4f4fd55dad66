"""Prints the one-dimensional datasets of an HDF5 file as the columns of a CSV file."""
import csv
import itertools
import sys

import h5py

columns = {}


def collect(name, item):
    if isinstance(item, h5py.Dataset) and item.ndim == 1:
        is_text = h5py.check_string_dtype(item.dtype)
        columns[name] = (item.asstr() if is_text else item)[:].tolist()


with h5py.File(sys.argv[-1], "r") as file:
    file.visititems(collect)

sys.stdout.reconfigure(encoding="utf-8", newline="")
writer = csv.writer(sys.stdout)
writer.writerow(columns)
writer.writerows(itertools.zip_longest(*columns.values()))
