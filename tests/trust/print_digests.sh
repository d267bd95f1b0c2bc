# Usage: print_digests.sh FLAGS...   In an empty folder: simulates, trains with each recipe and
# detects, with FLAGS on every command, and prints a POSIX checksum of each result.
set -e
. "$SOURCE/tests/trust/tiny.sh"

digest() {
    what=$1
    shift
    cat "$@" >joined
    echo "$(cksum <joined | awk '{ print $1, $2 }') $what"
}

train_and_detect() {
    recipe=$1
    shift
    yoco train --recipe "$recipe" --source source --target target/images --arch "$NARROW" \
        --size 64 --batch 2 --steps 2 --out "$recipe" "$@" >/dev/null
    for file in last.safetensors best.safetensors results.csv; do
        digest "$recipe/$file" "$recipe/$file"
    done
    yoco detect --model "$recipe/best.safetensors" target/images/000000.png --conf 0 \
        --json "$recipe/found.json" "$@" >/dev/null
    grep -q bbox "$recipe/found.json"
    digest "$recipe/found.json" "$recipe/found.json"
}

make_data "$@"
digest "simulated images" source/images/*.png target/images/*.png
digest "simulated labels" source/labels/*.txt source/scenes.csv target/labels/*.txt
train_and_detect default "$@"
train_and_detect paper "$@"
