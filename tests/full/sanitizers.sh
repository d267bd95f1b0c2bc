# `make test` and a short run under ThreadSanitizer, and under AddressSanitizer with its checks for
# leaks and undefined behaviour. BUILDS=tsan picks one.
. "$SOURCE/tests/full/common.sh"
needs "the sanitizers" clang || exit 0

# A finding must fail even a command that is expected to end with status 1.
export TSAN_OPTIONS=halt_on_error=1:exitcode=66 ASAN_OPTIONS=exitcode=66 UBSAN_OPTIONS=exitcode=66
for sanitizer in ${BUILDS:-tsan asan}; do
    check "make test under $sanitizer" build "$sanitizer" test
    check "7 threads under $sanitizer" gives_digests "$BUILD/$sanitizer" "" --threads 7
done
