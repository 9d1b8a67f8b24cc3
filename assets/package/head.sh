#!/bin/sh
# Runs this package's commands again in the folder `rerun`, and compares the tables that they give with those in `tables`.
# With --from-data it runs none of them, and makes the tables and figures from the recorded data.
# It was written by testloom @VERSION@. TESTLOOM may name the program.
set -eu
program=$(command -v "${TESTLOOM:-testloom}") || { echo "testloom is not on the path; set TESTLOOM" >&2; exit 1; }
case $program in /*) ;; *) program=$PWD/$program ;; esac
case $* in
    '') from_data= ;;
    --from-data) from_data=1 ;;
    *) echo "usage: $0 [--from-data]" >&2; exit 2 ;;
esac
cd "$(dirname "$0")"

same=0 excused=0 wrong=0
t() { printf '+ testloom %s\n' "$*" >&2; "$program" -w rerun/workspace.db "$@"; }
try() { "$program" -w rerun/workspace.db "$@" >/dev/null || true; }
must_match() {
    if cmp -s "$1" "rerun/$1"; then same=$((same + 1)); else wrong=$((wrong + 1)); echo "DIFFERS: $1"; fi
}
may_differ() {
    if [ "$from_data" ] || cmp -s "$1" "rerun/$1"; then must_match "$1"; else excused=$((excused + 1)); echo "differs, as it may: $1"; fi
}

rm -rf rerun
mkdir rerun
