# UNTESTED: this recipe has never been run. docs/install.md says how it is meant to be used.
from spack.package import *

try:
    from spack_repo.builtin.build_systems.makefile import MakefilePackage
except ImportError:  # before Spack 1.0, spack.package has it
    pass


class Retag(MakefilePackage):
    """Labels utterances with intents and slots, from regular expressions and a Bi-LSTM."""

    git = "file:///path/to/retag"  # your clone

    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("openmpi@4:", type=("build", "link", "run"))
    depends_on("hdf5@1.10.7:1.10,1.12.1:")
    depends_on("pcre2+jit")
    depends_on("openblas")
    depends_on("utf8proc")
    depends_on("zlib-api")
    depends_on("libdeflate")
    depends_on("zstd")
    depends_on("xxhash")
    depends_on("yajl")
    depends_on("libyaml")

    requires("platform=linux")
    conflicts("%gcc@:10")

    @property
    def install_targets(self):
        return ["install", f"PREFIX={self.prefix}"]
