"""Builds and tests against conda-forge's Open MPI 5, and HDF5 1.14 and 2, found as a cluster's modules would be."""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import DEMO, FAST, ROOT, environment, export, retag

FOLDER = Path(FAST).parent / "second-toolchain"  # kept, since it is slow to make
CHOSEN = "on_4_ranks or signal_stops or same_bytes and default or renamed or nights_in_a_row or version_1 or schemas or nth_call_fails and fill"


def install(prefix, *packages):
    if not shutil.which("micromamba"):
        pytest.skip("needs micromamba, for conda-forge's Open MPI and HDF5")
    if not (prefix / "include" / "hdf5.h").exists():
        subprocess.run(["micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge",
                        *packages], check=True)
    return prefix


@pytest.mark.full
def test_hdf5_2(tmp_path):
    """Only src/store sees HDF5, so the other objects are those of the usual build."""
    prefix, build = install(FOLDER / "hdf5-2", "hdf5=2.*=nompi*"), tmp_path / "build"
    shutil.copytree(Path(FAST).parent / "src", build / "src", ignore=shutil.ignore_patterns("store", "*.d"), copy_function=shutil.copy)
    subprocess.run(["make", "-s", f"BUILD={build}", f"hdf5_CFLAGS=-I{prefix}/include", f"hdf5_LIBS={prefix}/lib/libhdf5.so -Wl,-rpath,{prefix}/lib"],
                   cwd=ROOT, env=environment(MAKEFLAGS=""), check=True)
    assert f"{prefix}/lib/libhdf5" in subprocess.run(["ldd", build / "retag"], capture_output=True, text=True).stdout
    arguments = ["annotate", "--rules", str(DEMO / "demo.rules"), str(DEMO / "calls.csv"), "-o"]
    subprocess.run([build / "retag", *arguments, tmp_path / "second.h5"], check=True)
    retag(*arguments, tmp_path / "first.h5", fast=True)
    assert export(tmp_path / "second.h5", fast=True) == export(tmp_path / "first.h5", fast=True)
    read = subprocess.run([build / "retag", "export", tmp_path / "first.h5"], capture_output=True, text=True, check=True)
    assert read.stdout == retag("export", tmp_path / "first.h5", fast=True).stdout


@pytest.mark.full
def test_a_second_toolchain(tmp_path):
    prefix, program = install(FOLDER / "prefix", "openmpi=5", "hdf5=1.14.*=mpi_openmpi*"), FOLDER / "retag"
    loaded = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "MAKEFLAGS": "",
              "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"}
    subprocess.run(["make", f"-j{os.cpu_count()}", f"BUILD={FOLDER}"], cwd=ROOT, env=environment(**loaded), check=True)
    libraries = dict(re.findall(r"(lib\w+)\.so\S* => (\S+)", subprocess.run(["ldd", program], capture_output=True, text=True).stdout))
    assert libraries["libmpi"].startswith(str(prefix)) and libraries["libhdf5"].startswith(str(prefix))

    tests = ROOT / "tests"
    subprocess.run([sys.executable, "-B", "-m", "pytest", "-c", tests / "pytest.ini", f"--basetemp={tmp_path / 'inner'}", "-m", "not full",
                    "-k", CHOSEN, tests / "e2e"], env=environment(**loaded, RETAG=str(program), RETAG_FAST=str(program)), check=True)

    arguments = ["annotate", "--rules", DEMO / "demo.rules", DEMO / "calls.csv", "-o"]
    subprocess.run([program, *map(str, arguments), tmp_path / "second.h5", "--ranks", "2"], env=environment(2, **loaded), check=True)
    retag(*arguments, tmp_path / "first.h5")
    assert export(tmp_path / "second.h5") == export(tmp_path / "first.h5")
