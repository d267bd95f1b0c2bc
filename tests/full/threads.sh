# One build gives the same bytes on any number of threads and with any instruction set.
. "$SOURCE/tests/full/common.sh"

# The digests' network is small. This one has enough work in each layer to be shared out.
real_size() {
    run=$1
    shift
    yoco train --source large --target large/images --batch 4 --steps 2 --out "$run" "$@"
}
same_at_real_size() { rm -rf other && real_size other "$@" && diff -r first other; }
yoco simulate --out large --count 5 --size 256 2>/dev/null
check "the default network trains" real_size first --threads 1

for isa in portable avx2 avx512 neon; do
    if ! yoco simulate --out "probe-$isa" --count 1 --size 32 --isa $isa 2>/dev/null; then
        [ $isa = neon ] || echo "skipped $isa: this CPU lacks it" # builds.sh emulates NEON
        continue
    fi
    for threads in 1 2 7; do
        check "$isa on $threads threads" gives_digests "$BUILD" "$RUNNER" --isa $isa --threads $threads
    done
    check "the default network, with $isa on 7 threads" same_at_real_size --isa $isa --threads 7
done
check "the default network on 2 threads" same_at_real_size --threads 2
