# 50 times kill -9, and 20 times Ctrl-C, at random moments. SEED=7 draws other moments.
. "$SOURCE/tests/full/common.sh"
make_data && tiny start --steps 1 --recipe paper >/dev/null 2>&1

# With a checkpoint after every step, much of a run is spent in the middle of writing one.
busy() { tiny "$@" --target target/images --checkpoint 0 --resume; }

# survives SIGNAL COUNT FLAGS...: stops runs until COUNT signals have hit one under way. Each run
# is resumed until it ends, and must then equal the unbroken run in every file.
survives() {
    signal=$1 wanted=$2 hits=0 tries=0 runs=0
    shift 2
    rm -rf unbroken broken
    busy unbroken "$@" >/dev/null 2>&1 || return
    while [ $hits -lt "$wanted" ] || [ -d broken ]; do
        [ $((tries += 1)) -le 1000 ] || { echo "the runs are too quick or too slow" && return 1; }
        LAUNCH='exec' busy broken "$@" >broken.out 2>broken.log &
        if [ $hits -lt "$wanted" ]; then
            sleep "$(awk -v seed=$((${SEED:-0} * 1000 + tries)) 'BEGIN { srand(seed); rand(); print 0.2 * rand() }')"
            kill -s "$signal" $! 2>/dev/null
        fi
        wait $! 2>/dev/null
        case $? in
        0) diff -r unbroken broken && rm -r broken && runs=$((runs + 1)) || return ;;
        1) grep -q "stopped after step" broken.log && hits=$((hits + 1)) || { cat broken.log && return 1; } ;;
        130) ;; # before the first step, where Ctrl-C has nothing to save
        137) hits=$((hits + 1)) ;;
        *) cat broken.log && return 1 ;;
        esac
    done
    echo "$hits signals in $runs runs"
}

check "30 kills of the default recipe" survives KILL 30 --steps 120
check "20 kills of the paper's, with its frozen stage and in two parts" \
    survives KILL 20 --steps 120 --recipe paper --init start/best.safetensors --accumulate 2
check "20 times Ctrl-C" survives INT 20 --steps 120

# Ctrl-C reaches every program of a pipeline, so the log's reader is gone before the run has saved.
outlives_its_log() {
    mkfifo log
    LAUNCH='exec' tiny piped --steps 100 --checkpoint 1000 2>log &
    head -n 1 log
    wait $! && tiny unpiped --steps 100 && diff -r piped unpiped
}
check "a run outlives the reader of its log" outlives_its_log
