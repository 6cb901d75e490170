"""Holds an HDF5 file against its description in schemas/, through h5py alone."""
import json
from fnmatch import fnmatch

import h5py
from support import ROOT


def type_name(dtype):
    return "string" if h5py.check_string_dtype(dtype) else dtype.name


def check_shape(name, shape, declared, lengths):
    assert len(shape) == len(declared), name
    for length, expression in zip(shape, declared):
        if expression != "*":
            dimension, _, more = expression.partition(" + ")
            assert lengths.setdefault(dimension, length - int(more or 0)) == length - int(more or 0), name


def check_schema(path):
    with h5py.File(path) as file:
        schema = json.loads((ROOT / "schemas" / (file.attrs["format"].removeprefix("retag-") + ".json")).read_text())
        assert file.attrs["format_version"] == schema["format_version"]
        assert {name: type_name(file.attrs.get_id(name).dtype) for name in file.attrs} == {
            name: attribute["type"] for name, attribute in schema["attributes"].items()}

        names: list[str] = []
        file.visititems(lambda name, item: names.append(name) if isinstance(item, h5py.Dataset) else None)
        patterns = {name: next((p for p in schema["datasets"] if fnmatch(name, p)), name) for name in names}
        assert set(patterns.values()) == set(schema["datasets"])
        lengths: dict[str, int] = {}
        for name, pattern in patterns.items():
            dataset, declared = file[name], schema["datasets"][pattern]
            assert type_name(dataset.dtype) == declared["type"], name
            check_shape(name, dataset.shape, declared["shape"], lengths)
            if "indexes" in declared:
                assert all(-1 <= value < len(file[declared["indexes"]]) for value in set(dataset[:])), name
            if name.startswith(("rows/", "calls/")) and name.endswith("/offsets"):
                offsets = dataset[:]
                assert offsets[0] == 0 and (offsets[1:] >= offsets[:-1]).all(), name
                assert all(len(values) == offsets[-1] for values in dataset.parent.values() if values != dataset), name
