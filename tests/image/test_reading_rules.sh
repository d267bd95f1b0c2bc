# --exif and --stretch: every command must read an image by the same rule.
. "$SOURCE/tests/check.sh"

# tiff ORIENTATION: 64 x 32 grey pixels, which are the bytes of the numbers from 1000.
tiff() {
    entry() { printf "$1\\001\\003\\000\\001\\000\\000\\000$2\\000\\000"; }
    printf 'II*\000\010\000\000\000\007\000'
    entry '\000' '\100\000' && entry '\001' '\040\000' && entry '\002' '\010\000'
    entry '\006' '\001\000' && entry '\021' '\142\000' && entry '\022' "\\00$1\\000"
    entry '\027' '\000\010' && printf '\000\000\000\000'
    awk 'BEGIN { for (i = 1000; i < 1512; i++) printf "%d", i }'
}
for set in plain turned; do
    mkdir -p $set/images $set/labels
    echo crater >$set/classes.txt
    echo '0 0.5 0.5 0.25 0.5' | tee $set/labels/a.txt >$set/labels/b.txt
done
tiff 1 | tee plain/images/a.tif >plain/images/b.tif
tiff 6 | tee turned/images/a.tif >turned/images/b.tif
train() { yoco train --size 32 --batch 2 --steps 2 "$@"; }
train --source plain --out run >/dev/null 2>&1

# same_when_ignored NAME: `NAME SET FLAGS...` prints a result.
same_when_ignored() {
    "$1" plain >plain.out && "$1" turned >applied.out && "$1" turned --exif ignore >ignored.out &&
        cmp plain.out ignored.out && ! cmp plain.out applied.out
}
convert() { set=$1 && shift && yoco convert "$set/images/a.tif" --to npy --out - "$@"; }
boxes() { set=$1 && shift && yoco detect --model run/best.safetensors "$set/images" --conf 0.001 --csv - "$@"; }
labels() { set=$1 && shift && rm -f x.json && yoco convert "$set" --out x.json "$@" >&2 && sed "s/$set//g" x.json; }
weights() { set=$1 && shift && rm -rf x && train --source "$set" --out x "$@" >&2 && cat x/best.safetensors; }
for result in convert boxes labels weights; do
    check "--exif ignore: $result" same_when_ignored $result
done
check "resuming by another rule" exits 1 "exif" train --source turned --out x --resume

# Two 16-bit images with the same pattern, one 256 levels brighter than the other.
deep() { printf 'P5 32 32 65535\n' && awk -v high="$1" 'BEGIN { for (i = 0; i < 1024; i++) printf "%s%c", high, 48 + i * i % 71 }'; }
deep A >dim.pgm
deep B >bright.pgm
found() { yoco detect --model "$1/best.safetensors" "$2" --conf 0.001 --csv - | sed "s|$2||"; }
alike() { found "$1" dim.pgm >dim.out && found "$1" bright.pgm >bright.out && [ -s dim.out ] && cmp dim.out bright.out; }
differ() { ! alike "$1" && [ -s bright.out ]; }
train --source plain --out fixed --stretch 16700,17000 --normalise none >/dev/null 2>&1
check "each image has its own stretch" alike run
check "a model's stretch replaces it" differ fixed
check "the model stores it" prints "16700 is black, 17000 is white" yoco inspect fixed/best.safetensors
train --source plain --out further --init fixed/best.safetensors >/dev/null 2>&1
check "and hands it on" prints "16700 is black" yoco inspect further/best.safetensors
check "a falling stretch" exits 2 "rising" train --source plain --out bad --stretch 9,1

mkdir -p product/images product/labels
echo crater >product/classes.txt
echo '0 0.5 0.5 1 1' >product/labels/a.txt
printf '%s\n' 'PDS_VERSION_ID = PDS3' 'RECORD_BYTES = 4' '^IMAGE = ("a.img", 1)' 'OBJECT = IMAGE' 'LINES = 4' \
    'LINE_SAMPLES = 4' 'SAMPLE_BITS = 8' 'SAMPLE_TYPE = UNSIGNED_INTEGER' 'END_OBJECT' END >product/images/a.lbl
printf 0123456789abcdef >product/images/a.img
yoco convert product --to voc --out copy >/dev/null 2>&1
check "a detached label is copied with its pixels" prints "1 image used" yoco inspect copy
