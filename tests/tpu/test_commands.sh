# yoco export, and the commands that take its file.
. "$SOURCE/tests/check.sh"

yoco simulate --out data --count 4 --size 128 --seed 3 2>/dev/null
export_small() { yoco export --size 128 --sun 270 --samples 4 "$@"; }
ap50() {
    yoco eval --data data --json - "$@" | tr -d ' \n' | sed 's/"classes".*//; s/.*"AP50":\([^,]*\).*/\1/'
}
near_float() {
    awk -v int8="$(ap50 --model model.tflite)" -v fp32="$(ap50)" \
        'BEGIN { print int8, fp32; exit !(fp32 > 0.1 && int8 > fp32 - 0.1) }'
}
# A .npy of int8 zeros [1,SIDE,SIDE,1].
zeros() {
    printf '\223NUMPY\001\000\166\000%-117s\n' \
        "{'descr': '|i1', 'fortran_order': False, 'shape': (1, $1, $1, 1), }"
    dd if=/dev/zero bs="$1" count="$1" 2>/dev/null
}

check "export" prints "int8 [1,128,128,1]" export_small --calibrate data/images --out model.tflite
check "inspect" prints "0 bytes streamed" yoco inspect model.tflite
check "eval scores it near the float model" near_float
check "detect" prints "found" yoco detect --model model.tflite data/images/000000.png --sun 270
zeros 128 >zeros.npy
check "run" prints "raw/2.npy" yoco run model.tflite zeros.npy --out raw
check "run gives bytes for bytes" grep -q "|i1" raw/0.npy

zeros 96 >small.npy
check "run names the shape" exits 1 "[1,128,128,1]" yoco run model.tflite small.npy --out raw
dd if=model.tflite of=cut.tflite bs=1000 count=9 2>/dev/null
check "a cut file" exits 1 "cut.tflite: " yoco detect --model cut.tflite data/images
check "no second quantising" exits 1 "quantised already" \
    export_small --model model.tflite --calibrate data/images --out again.tflite
check "a bad size" exits 2 "multiple of 32" \
    yoco export --calibrate data/images --out bad.tflite --size 100
check "a bad ending" exits 2 ".tflite" export_small --calibrate data/images --out model.bin
echo "not a picture" >broken.png
check "a bad image" exits 1 "broken.png" export_small --calibrate broken.png --out bad.tflite
check "leaves no file" test ! -e bad.tflite
