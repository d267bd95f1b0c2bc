# A disk that is really full, one that is read-only, and a folder of another user's.
. "$SOURCE/tests/full/common.sh"

# This half runs in a mount namespace of its own, where a small disk harms nobody.
if [ "$1" = inside ]; then
    mkdir disk && mount -t tmpfs -o size=2m tmpfs disk || exit
    LAUNCH='exec' tiny disk/run --steps 3000 --checkpoint 1000 2>full.log &
    wait_for disk/run/last.safetensors $! && kill -s STOP $!
    cat /dev/zero >disk/filler 2>/dev/null
    cp disk/run/last.safetensors kept
    kill -s CONT $! && wait $!
    check "a full disk ends the run with status 1" test $? = 1
    check "and is named" grep "disk/run/.*: No space left" full.log
    check "and the checkpoint stays" cmp kept disk/run/last.safetensors
    rm disk/filler
    resumes() { tiny disk/run --steps 3000 --resume && tiny unbroken --steps 3000 && diff -r unbroken disk/run; }
    check "with room again, it resumes to the same bytes" resumes

    mount -o remount,ro,bind disk
    check "a read-only disk fails a new run" exits 1 "disk/new: Read-only" tiny disk/new
    check "and a resumed one" exits 1 "cannot write there" tiny disk/run --steps 3000 --resume
    exit
fi

make_data
if [ "$(id -u)" = 0 ]; then private="unshare --mount"; else private="unshare --map-root-user --mount"; fi
if $private true 2>/dev/null; then
    $private sh "$0" inside || echo "FAIL a private disk"
else
    echo "skipped full and read-only disks: needs $private"
fi

# Anyone else meets an unwritable folder in `make test`.
if [ "$(id -u)" = 0 ] && needs "another user's folder" setpriv; then
    mkdir owned && cp "$BUILD/yoco" .
    as_nobody() (BUILD=. LAUNCH="setpriv --reuid 65534 --regid 65534 --clear-groups" && tiny "$@")
    check "another user's folder fails at once" exits 1 "owned: cannot write there" as_nobody owned
fi
