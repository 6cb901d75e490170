#!/bin/sh
# Usage: deb.sh FOLDER VERSION
# Packs what `make install` put under FOLDER/debian/retag, and leaves the package beside FOLDER.
set -eu
umask 022
cd "$1"
root=debian/retag

strip --strip-unneeded $root/usr/bin/retag
gzip -9n $root/usr/share/man/man1/retag.1
rm -r $root/usr/share/modulefiles
mkdir $root/DEBIAN

# This names the package of each library, and fails on one that came from a module instead.
echo 'Source: retag' >debian/control
libraries=$(dpkg-shlibdeps -O --warnings=0 $root/usr/bin/retag)

cat >$root/DEBIAN/control <<END
Package: retag
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-retag maintainers} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk --apparent-size $root/usr | cut -f1)
Depends: ${libraries#shlibs:Depends=}, openmpi-bin
Section: science
Priority: optional
Description: label utterances with intents and slots
 retag gives every utterance of a large corpus an intent and slot spans, from
 regular expressions and a Bi-LSTM. MPI ranks share the work, and results go
 to HDF5.
END
(cd $root && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build $root "$(dirname "$PWD")"
