# Memory: what is said to fit does fit, and a large data set takes no more than its list of labels.
. "$SOURCE/tests/full/common.sh"
yoco simulate --out large --count 12 --size 416 2>/dev/null

# within MEGABYTES RUN FLAGS...: one step, its validation and its checkpoints.
within() (
    ulimit -v $(($1 * 1024)) && shift && rm -rf fitted &&
        yoco train --source large --target large/images --steps 1 --out "$@"
)

advice_fits() {
    exits 1 "would fit" within 700 fitted --batch 512 || return
    for setting in "--batch 512 $(grep -o -- '--accumulate [0-9]*' exits.err)" \
        "$(grep -o -- 'or --batch [0-9]*' exits.err | cut -c 4-)"; do
        within 700 fitted $setting || return
    done
}

# Bisects for the least memory that the check accepts. A run that passes the check goes on to its
# folder, and stops there because that cannot be made.
least_memory_is_enough() {
    low=32 high=8192
    while [ $((high - low)) -gt 2 ]; do
        middle=$(((low + high) / 2))
        if exits 1 "classes.txt/run" within $middle large/classes.txt/run "$@" >/dev/null; then
            high=$middle
        else
            low=$middle
        fi
    done
    echo "accepted from $high MB" && within $high fitted "$@"
}

if (ulimit -v 1000000) 2>/dev/null; then
    check "both settings that a refusal offers do fit" advice_fits
    for flags in "--batch 1 --size 64 --threads 1" "--batch 32 --threads 2" "--batch 8 --threads 7" \
        "--recipe paper --batch 1 --size 96 --threads 2"; do
        check "the least memory accepted is enough for $flags" least_memory_is_enough $flags
    done
else
    echo "skipped the check on memory: needs ulimit -v"
fi

# The paper's 8,851 images, and ten times as many as links to them.
yoco simulate --out paper --count 8851 --size 32 2>/dev/null
for copy in 0 1 2 3 4 5 6 7 8 9; do
    for part in images labels; do
        mkdir -p tenfold/$part/$copy && find paper/$part -type f -exec sh -c 'ln "$@" "$0"' tenfold/$part/$copy {} +
    done
done
cp paper/classes.txt tenfold

# watch_run DATA: trains on every image once, and samples the memory after the first validation.
watch_run() {
    LAUNCH='exec' tiny "$1.run" --source "$1" --batch 100 --steps 900 2>"$1.log" &
    wait_for "$1.run/results.csv" $!
    while resident $! | grep .; do sleep 0.1; done >"$1.sizes"
    wait $! && is_flat "$1.sizes"
}
grows_by_the_list_alone() {
    grep "88510 images used" tenfold.log || return
    growth=$(($(sort -n tenfold.sizes | tail -n 1) - $(sort -n paper.sizes | tail -n 1)))
    echo "$((growth * 1024 / (88510 - 8851))) bytes an image" && [ $growth -lt $(((88510 - 8851) / 2)) ]
}
if needs "flat memory" ps; then
    check "memory is flat with 8,851 images" watch_run paper
    check "and with 88,510" watch_run tenfold
    check "where each further image takes under 512 bytes" grows_by_the_list_alone
fi
rm -rf paper tenfold
