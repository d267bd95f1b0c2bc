#!/bin/sh
# Usage: tests/run.sh BUILD TEST...   Runs each test in an empty folder, and sums up.
SOURCE=$(pwd)
BUILD=$(cd "$1" && pwd)
export SOURCE BUILD RUNNER
shift
passed=0 failed=0
for test in "$@"; do
    case $test in /*) path=$test ;; *) path=$SOURCE/$test ;; esac
    case $test in *.sh) runner=sh ;; *) runner=$RUNNER ;; esac
    folder=$BUILD/scratch/$(basename "$(dirname "$test")")-$(basename "$test")
    rm -rf "$folder" && mkdir -p "$folder"
    (cd "$folder" && $runner "$path") >"$folder.log" 2>&1 ||
        echo "FAIL $test ended with status $?" >>"$folder.log"
    good=$(grep -c '^ok ' "$folder.log")
    bad=$(grep -c '^FAIL ' "$folder.log")
    echo "${test##*tests/}: $good ok"
    grep -v '^ok ' "$folder.log"
    passed=$((passed + good)) failed=$((failed + bad))
done
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" != 0 ]
