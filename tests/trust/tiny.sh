# Runs that take a moment, for the tests of training here and in tests/full.
. "$SOURCE/tests/check.sh"

# Narrow, yet with a layer for each way that a convolution is computed; and the least that trains.
NARROW='yolov3 widths 8 16 16 24 64 104 blocks 1 1 1 0 0 heads 24 16 16 pairs 1 slope 0.1'
TINY='yolov3 widths 4 4 4 4 4 4 blocks 0 0 0 0 0 heads 4 4 4 pairs 1 slope 0'

# make_data FLAGS...: a labelled set in ./source, and images to adapt to in ./target/images.
make_data() {
    yoco simulate --out source --count 6 --size 64 "$@" 2>simulate.log &&
        yoco simulate --out target --count 3 --size 64 --world moon "$@" 2>simulate.log ||
        { cat simulate.log >&2 && return 1; }
}

LAUNCH=

# tiny RUN FLAGS...: trains for 12 steps, and validates after 10 and 12. A later flag overrides an
# earlier one. With LAUNCH='exec' it replaces the shell, so that $! is the process to signal.
tiny() {
    $LAUNCH $RUNNER "$BUILD/yoco" train --source source --arch "$TINY" --size 32 --batch 2 \
        --steps 12 --threads 1 --out "$@"
}

# wait_for FILE PID: until the file exists. Fails if the process ends first.
wait_for() {
    until [ -f "$1" ]; do
        kill -0 "$2" 2>/dev/null || return 1
        sleep 0.02
    done
}

differ() { [ -s "$1" ] && [ -s "$2" ] && ! cmp -s "$1" "$2"; }
