# run.sh BUILD SECONDS NAME...: fuzzes each target in turn. Its corpus is kept for the next run.
source=$(pwd)/tests/fuzz
build=$(cd "$1" && pwd)
seconds=$2
shift 2
status=0
for name in "$@"; do
    rm -rf "$build/work/$name"
    mkdir -p "$build/work/$name/seeds" "$build/corpus/$name" "$build/findings"
    cd "$build/work/$name" || exit 1
    [ -d "$source/seeds/$name" ] && cp "$source/seeds/$name"/* seeds
    [ -f "$source/$name.dict" ] && cp "$source/$name.dict" dictionary || echo '"0"' >dictionary
    # Untouched memory costs nothing, so the limit is on what is in use, not on one request.
    if ASAN_OPTIONS=allocator_may_return_null=1 "$build/tests/fuzz/fuzz_$name" \
        -max_total_time="$seconds" -timeout=25 -rss_limit_mb=2048 -malloc_limit_mb=65536 \
        -dict=dictionary -artifact_prefix="$build/findings/$name-" \
        "$build/corpus/$name" seeds >"$build/$name.log" 2>&1; then
        echo "ok $name: $(grep '^Done' "$build/$name.log")"
    else
        tail -n 60 "$build/$name.log"
        echo "FAIL $name: see $build/$name.log"
        status=1
    fi
done
exit $status
