#!/bin/sh
# Runs this package's commands again in the folder `rerun`, and compares the tables that they give with those in `tables`.
# With --keep-recorded, the runs that are not deterministic are taken from the recorded data; with --from-data, all are.
# It was written by testloom @VERSION@. TESTLOOM may name the program.
set -eu
program=$(command -v "${TESTLOOM:-testloom}") || { echo "testloom is not on the path; set TESTLOOM" >&2; exit 1; }
case $program in /*) ;; *) program=$PWD/$program ;; esac
mode=$*
case $mode in
    '' | --keep-recorded | --from-data) ;;
    *) echo "usage: $0 [--keep-recorded | --from-data]" >&2; exit 2 ;;
esac
cd "$(dirname "$0")"

same=0 excused=0 wrong=0
t() { printf '+ testloom %s\n' "$*" >&2; "$program" -w rerun/workspace.db "$@"; }
uncertain() {
    if [ "$mode" ]; then t merge data/workspace.db --run "$1"; else shift; t "$@"; fi
}
try() { "$program" -w rerun/workspace.db "$@" >/dev/null || true; }
must_match() {
    if cmp -s "$1" "rerun/$1"; then same=$((same + 1)); else wrong=$((wrong + 1)); echo "DIFFERS: $1"; fi
}
may_differ() {
    if [ "$mode" = --from-data ] || cmp -s "$1" "rerun/$1"; then must_match "$1"; else excused=$((excused + 1)); echo "differs, as it may: $1"; fi
}

rm -rf rerun
mkdir rerun
