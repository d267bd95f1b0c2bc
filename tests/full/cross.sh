# `make test` on 64-bit ARM, on a big-endian machine and on a 32-bit one. BUILDS=s390x picks one.
. "$SOURCE/tests/full/common.sh"

for machine in ${BUILDS:-aarch64 s390x armhf}; do
    needs "make test on $machine" "$(tools_of "$machine")-gcc" "$(emulator_of "$machine")" &&
        check "make test on $machine" build "$machine" test
done
