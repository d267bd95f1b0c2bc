# Memory stays flat through a long run: `make test-full ONLY=soak MINUTES=30`.
. "$SOURCE/tests/full/common.sh"
[ -n "$MINUTES" ] || { echo "skipped the long run: give MINUTES=30" && exit; }
needs "the long run" ps || exit 0

# Short epochs, so that the run validates and saves many times.
yoco simulate --out source --count 200 --size 256 2>/dev/null
yoco simulate --out target --count 50 --size 256 --world moon 2>/dev/null
$RUNNER "$BUILD/yoco" train --source source --target target/images --epochs 100000 --out run 2>run.log &
wait_for run/results.csv $!
samples=0
while [ $((samples += 1)) -le $((MINUTES * 60)) ] && resident $! | grep .; do sleep 1; done >sizes
kill $! && wait $!
check "the run lasts $MINUTES minutes" grep "stopped after step" run.log
check "and its memory stays flat" is_flat sizes
