# The harness for tests of the command. Each tests/*/test_*.sh starts with
# `. "$SOURCE/tests/check.sh"` and runs in an empty folder of its own.

yoco() { $RUNNER "$BUILD/yoco" "$@"; }

# check NAME COMMAND...: passes if the command succeeds.
check() {
    name=$1
    shift
    if "$@" >check.log 2>&1; then echo "ok $name"; else sed 's/^/  /' check.log; echo "FAIL $name"; fi
}

# exits STATUS WORDS COMMAND...: succeeds if the command exits so, with WORDS on standard error.
exits() {
    status=$1 words=$2
    shift 2
    "$@" >exits.out 2>exits.err
    actual=$?
    cat exits.err
    [ "$actual" = "$status" ] && grep -qF -- "$words" exits.err
}

# prints WORDS COMMAND...: succeeds if the command does, with WORDS on standard output.
prints() {
    words=$1
    shift
    "$@" >prints.out && cat prints.out && grep -qF -- "$words" prints.out
}
