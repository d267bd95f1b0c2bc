# What the parts of `make test-full` share.
. "$SOURCE/tests/trust/tiny.sh"
unset MAKEFLAGS MFLAGS MAKELEVEL ONLY OPENMP CC CFLAGS LDFLAGS # each build states its own

# needs WHAT PROGRAM...: fails, and reports WHAT as skipped, unless all are installed.
needs() {
    what=$1
    shift
    for program in "$@"; do
        command -v "$program" >/dev/null || { echo "skipped $what: needs $program"; return 1; }
    done
}

# make_in FOLDER ARGUMENTS...: make, building in FOLDER.
make_in() {
    folder=$1
    shift
    ${MAKE_PROGRAM:-make} -s -C "$SOURCE" BUILD="$folder" "$@"
}

# build NAME TARGET...: make, in $BUILD/NAME and with the settings of that name.
build() {
    kind=$1
    shift
    case $kind in
    gcc | clang) set -- CC="$kind" "$@" ;;
    musl) set -- CC=musl-gcc "$@" ;;
    openmp) set -- CC=gcc OPENMP=1 "$@" ;;
    asan) set -- CC=clang CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' "$@" ;;
    tsan) set -- CC=clang CFLAGS='-O1 -g -fsanitize=thread' "$@" ;;
    *) set -- CC="$(tools_of "$kind")-gcc" AR="$(tools_of "$kind")-ar" LDFLAGS=-static \
        RUNNER="$(emulator_of "$kind")" "$@" ;;
    esac
    make_in "$BUILD/$kind" "$@"
}

tools_of() { if [ "$1" = armhf ]; then echo arm-linux-gnueabihf; else echo "$1-linux-gnu"; fi; }
emulator_of() { echo "qemu-${1%hf}"; }

# gives_digests FOLDER RUNNER FLAGS...: the program built in FOLDER gives the recorded bytes.
gives_digests() (
    export BUILD="$1" RUNNER="$2"
    shift 2
    rm -rf digests && mkdir digests && cd digests &&
        sh "$SOURCE/tests/trust/print_digests.sh" "$@" >digests.txt &&
        diff "$SOURCE/tests/trust/digests.txt" digests.txt
)

# The memory that a process holds, in KB; nothing once it has ended.
resident() { ps -o rss= -p "$1" | awk '$1 > 0 { print $1 }'; }

# is_flat FILE: the samples of its last third reach at most 2% and 1 MB above those of its first.
is_flat() {
    awk '{ size[NR] = $1 }
        END {
            for (i = 1; i <= NR / 3; i++) {
                if (size[i] > early) early = size[i]
                if (size[NR + 1 - i] > late) late = size[NR + 1 - i]
            }
            print NR " samples: at most " early " KB early on, and " late " KB late"
            exit !(NR >= 9 && late <= early * 1.02 + 1024)
        }' "$1"
}
