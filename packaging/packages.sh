#!/bin/sh
# Usage: packages.sh install|advise GROUP...
# Installs the missing Debian or Ubuntu packages of each group, or only says what is needed.
# With NO_INSTALL=1, or on another system, `install` advises and lets the build try anyway.
set -eu

packages() {
    case $1 in
    build) echo gcc libc6-dev make pkg-config openmpi-bin libopenmpi-dev libhdf5-dev libpcre2-dev \
        libopenblas-dev libutf8proc-dev zlib1g-dev libdeflate-dev libzstd-dev libxxhash-dev libyajl-dev libyaml-dev ;;
    test) echo ca-certificates groff-base libcunit1-dev libsimde-dev python3 python3-pytest python3-pytest-xdist \
        python3-h5py python3-pandas zstd ;;
    bench) echo time libsimgrid-dev ;;
    deb) echo dpkg-dev ;;
    fuzz) echo clang libclang-rt-dev ;;
    lint) echo clang-format clang-tidy mypy shellcheck ;;
    full) echo time slurmctld slurmd slurm-client slurm-wlm-basic-plugins munge iproute2 chromium \
        chromium-driver python3-selenium git dpkg-dev environment-modules \
        qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross ;;
    *) echo "packages.sh: unknown group $1" >&2 && exit 2 ;;
    esac
}

action=$1
shift
wanted=$(for group in "$@"; do packages "$group"; done | tr '\n' ' ')

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "Install, or load as modules, what Debian calls: $wanted" >&2
    exit 0
fi

missing=
for package in $wanted; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
if [ "$action" = advise ] || [ "${NO_INSTALL:-0}" = 1 ] || ! command -v "${sudo:-apt-get}" >/dev/null; then
    echo "To get the missing packages: ${sudo:+sudo }apt-get install$missing" >&2
    exit 0
fi

echo "Installing missing packages (NO_INSTALL=1 stops this):$missing" >&2
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one word a package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
