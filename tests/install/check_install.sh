#!/bin/sh
# Installs the committed tree as users do, from the tarball and from a git clone. Then deletes both
# trees, and uses each installed copy from elsewhere. Needs git, pkg-config and nm.
set -eu
repository=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset BUILD DESTDIR PREFIX MAKEFLAGS
step() { echo "install: $*"; }

step "the tarball holds what git does"
git clone -q "$repository" clone
make -s -C clone dist
tar -xzf clone/build/yoco-*.tar.gz
mv yoco-* tarball
rm -r clone/build
diff -r -x .git clone tarball

step "from the tarball, staged in DESTDIR"
make -s -j"${JOBS:-2}" -C tarball install PREFIX="$work/from-tarball" DESTDIR="$work/a stage"
test ! -e from-tarball
cp -RP "a stage$work/from-tarball" from-tarball

step "uninstall leaves no file"
make -s -C tarball uninstall PREFIX="$work/from-tarball" DESTDIR="$work/a stage"
test -z "$(find "a stage" ! -type d)"

step "from the clone"
mv tarball/build clone # the sources are the same, so only the linking is done again
rm clone/build/yoco clone/build/libyoco.*
make -s -C clone install PREFIX="$work/from-clone"
rm -rf clone tarball

# Builds an example with the flags that follow its name.
example() {
    name=$1
    shift
    ${CC:-cc} -std=c11 -Wall -Wextra -Wpedantic -Werror "$prefix/share/yoco/examples/$name.c" "$@" \
        -o "$name"
}

for prefix in "$work/from-tarball" "$work/from-clone"; do
    mkdir "$prefix-use"
    cd "$prefix-use"
    yoco=$prefix/bin/yoco
    export PKG_CONFIG_PATH="$prefix/lib/pkgconfig" LD_LIBRARY_PATH="$prefix/lib"

    step "${prefix##*/}: the libraries export only yoco_ names"
    nm -g --defined-only "$prefix/lib/libyoco.a" >names
    nm -D --defined-only "$prefix/lib/libyoco.so" >>names
    test "$(grep -c ' yoco_open$' names)" = 2
    awk 'NF == 3 && $3 !~ /^(yoco_|_init$|_fini$|__x86\.)/ { print; bad = 1 } END { exit bad }' names
    test -s "$prefix/share/man/man1/yoco.1"

    step "${prefix##*/}: simulate, train, detect and land"
    "$yoco" simulate --out descent --descent --count 4 --size 192 --seed 1
    "$yoco" train --source descent --target descent --out run --steps 2 --batch 1 --size 64 >log
    "$yoco" land descent --out landing >log
    grep -q '"status": "safe"' landing/landing.json
    frame=descent/images/000000.png
    "$yoco" detect $frame | sed -n 's/^  //p' >expected
    grep -q crater expected
    "$yoco" detect $frame --model "$prefix/share/yoco/terrain.safetensors" | sed -n 's/^  //p' |
        cmp - expected

    step "${prefix##*/}: the examples"
    for name in detect classifier new_op; do
        example $name $(pkg-config --cflags --libs yoco)
    done
    ./classifier >log
    ./new_op >log
    ./detect $frame | cmp - expected
    example detect $(pkg-config --cflags yoco) "$prefix/lib/libyoco.a" -lm -pthread
    LD_LIBRARY_PATH= ./detect $frame | cmp - expected
done
step "all is well"
