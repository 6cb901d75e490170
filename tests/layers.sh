#!/bin/sh
# Checks that a module includes only modules on lower levels, that each outside library has the one user that
# docs/architecture.md gives it, and that no files include one another in a circle. The levels are read from that page.
set -eu
cd "$(dirname "$0")/.."

awk '
FILENAME ~ /\.md$/ {
    if (split($0, cell, / *\| */) > 3 && cell[2] ~ /^[0-9]+$/) {
        gsub(/`/, "", cell[3])
        level[cell[3]] = cell[2] + 0
    }
    next
}
function complain(what) {
    print FILENAME ":" FNR ": " what
    failed = 1
}
function only_in(header, owner) {
    if ($2 ~ header && module != owner)
        complain("only " owner " may include " $2)
}
FNR == 1 {
    split(FILENAME, path, "/")
    module = path[2]
    if (!(module in level))
        complain("docs/architecture.md gives no level for " module)
}
/^#include "/ {
    split($2, included, /["\/]/)
    if (included[2] != module && !((included[2] in level) && level[included[2]] < level[module]))
        complain(module " may not include " included[2])
    if (included[2] == "par" && module ~ /^(batch|read|write|nn|model|label|encoder)$/)
        complain(module " must know nothing of ranks")
    if (module == "label" && $2 ~ /store\/|base\/(file|spill|stop)/)
        complain("label must know nothing of files or signals")
}
/^#include </ {
    only_in("mpi\\.h", "par")
    only_in("hdf5", "store")
    only_in("pcre2", "rules")
    only_in("arrow|glib", "parquet")
    only_in("cblas|intrin|arm_neon", "kernel")
    if (module == "label" && $2 ~ /stdio|unistd|fcntl|signal/)
        complain("label must know nothing of files or signals")
}
END { exit failed }
' docs/architecture.md src/*/*.[ch]

# A source file and its header are one node, as are the files behind a module's private header. tsort names any loop.
grep '^#include "' src/*/*.[ch] | sed -E 's|^src/(.*)\.[ch]:#include "(.*)\.[a-z]+"|\1 \2|; s|store/internal|store/store|g; s|par/world|par/par|g' |
    tsort >/dev/null

# Each instruction set has its own vector types, under the same names.
twice=$(grep -hE '^(\}|typedef|struct) ' --exclude-dir=kernel -r src --include='*.[ch]' |
    sed -nE '/^typedef struct [A-Za-z]+ [A-Za-z]+;/d
        s/^(\}|typedef .*[ *)}]) ?([A-Z][A-Za-z]+);.*/\2/p
        s/^typedef [^({]*[ *]([A-Z][a-z][A-Za-z]*)\(.*/\1/p
        s/^struct ([A-Za-z]+) \{.*/\1/p' | sort | uniq -d)
[ -z "$twice" ] || { echo "Each of these names two types: $twice" >&2; exit 1; }
