# Each compiler, C library, thread pool and CPU gives the same bytes. BUILDS="musl s390x" picks some.
. "$SOURCE/tests/full/common.sh"

for variant in ${BUILDS:-gcc clang musl openmp aarch64 s390x armhf}; do
    emulator=
    case $variant in
    gcc | clang) compiler=$variant ;;
    openmp) compiler=gcc ;;
    musl) compiler=musl-gcc ;;
    *) compiler=$(tools_of "$variant")-gcc emulator=$(emulator_of "$variant") ;;
    esac
    needs "the $variant build" "$compiler" $emulator || continue
    check "$variant builds" build "$variant" all
    for threads in 1 7; do
        check "$variant on $threads threads" gives_digests "$BUILD/$variant" "$emulator" --threads $threads
    done
    check "$variant in plain C" gives_digests "$BUILD/$variant" "$emulator" --isa portable --threads 2
done
