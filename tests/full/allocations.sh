# Each allocation fails in turn: in the library's jobs under AddressSanitizer, then in the commands.
. "$SOURCE/tests/full/common.sh"

make_inputs() {
    make_data && tiny run --steps 1 && mkdir keras && cp -R source/images formats &&
        yoco convert source --out coco.json && yoco convert source --out voc --to voc &&
        yoco convert source --out keras/list.txt && yoco convert source --out yaml/data.yaml &&
        yoco detect --model run/best.safetensors source/images --conf 0 --max-det 9 --json found.json
}
check "the inputs are made" make_inputs
if needs "JPEG, TIFF and PNM with failing allocations" convert; then # ImageMagick
    picture=source/images/000000.png
    convert $picture formats/plain.jpg && convert $picture -interlace JPEG formats/progressive.jpg &&
        convert $picture -depth 16 -compress LZW formats/deep.tif && convert $picture formats/plain.pgm
fi

if needs "the library with failing allocations" clang; then
    check "the library's jobs build" build asan "$BUILD/asan/tests/full/allocations"
    "$BUILD/asan/tests/full/allocations" || echo "FAIL the library's jobs crashed or leaked"
fi

# survives WORDS...: whichever allocation fails, the command says "out of memory" and ends with
# status 1, or else writes what it always does into ./out. It leaves no part of a file.
survives() {
    rm -rf out whole && mkdir out && yoco "$@" --threads 1 && mv out whole || return
    number=0
    while number=$((number + 1)); do
        rm -rf out && mkdir out
        said=$(FAIL_ALLOCATION=$number "$BUILD/tests/full/yoco" "$@" --threads 1 2>&1 >/dev/null)
        ending="$? $said"
        case $ending in
        "1 "*"on purpose"*"out of memory"*) ;;
        "0 "*"on purpose"*) diff -r whole out || { echo "allocation $number" && return 1; } ;;
        "0 "*) [ $number -gt 1 ] && return || return 1 ;;
        *) echo "allocation $number: status $ending" && return 1 ;;
        esac
        for file in out/.*.partial out/*/.*.partial; do
            [ ! -e "$file" ] || { echo "allocation $number left $file" && return 1; }
        done
    done
}
command_survives() { check "yoco $*" survives "$@"; }

check "the failing yoco builds" make_in "$BUILD" "$BUILD/tests/full/yoco"
model=run/best.safetensors
command_survives simulate --out out --count 2 --size 64
command_survives train --source source --target target/images --arch "$TINY" --size 32 --batch 2 \
    --steps 1 --init $model --out out
command_survives detect --model $model target/images/000000.png --conf 0 --max-det 9 --out out/drawn \
    --json out/found.json --csv out/found.csv --labels out/labels
command_survives eval --data source --model $model --sun 0 --json out/scores.json
command_survives eval --data coco.json --detections found.json
command_survives land --model $model target/images --sun 0 --out out
command_survives export --model $model --calibrate target/images --size 32 --out out/model.tflite
command_survives inspect $model
command_survives convert source --out out/voc --to voc
command_survives convert voc --out out/coco.json
command_survives convert source/images/000000.png --out out/picture.npy
command_survives inspect source
command_survives inspect source/images/000000.png
