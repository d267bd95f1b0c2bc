# Simulate, train, detect, eval and run, as a user would try them: rightly and wrongly.
. "$SOURCE/tests/check.sh"

toy='yolov3 widths 4 8 8 8 8 8 blocks 1 1 1 1 1 heads 4 4 8 pairs 1 slope 0'
train() { yoco train --source sim --arch "$toy" --size 64 --batch 2 "$@"; }
detect() { yoco detect --model run/best.safetensors --sun 270 "$@"; }
lines() { [ "$(grep -c -- "$2" "$1")" = "$3" ]; }
image=sim/images/000000.png

check "simulate makes a source" yoco simulate --out sim --count 6 --size 64
check "simulate makes a target" yoco simulate --out real --count 2 --size 96 --seed 1 --look faded

# ---- train ----

check "train adapts and names its best model" \
    prints run/best.safetensors train --target real/images --out run --epochs 2
for file in last.safetensors best.safetensors settings.json results.csv; do
    check "train leaves $file" test -s "run/$file"
done
check "results.csv has five losses and four accuracies an epoch" \
    lines run/results.csv '^[0-9]*,[12],\([0-9.e+-]\{1,\},\)\{10\}' 2
check "the paper's recipe says when it starts from scratch" \
    exits 0 "from scratch" train --recipe paper --out paper --steps 1
check "train keeps an earlier run" exits 1 "already holds a run" train --out run --steps 1
check "train names a missing source" exits 1 absent yoco train --source absent --out other
check "train names a missing target" exits 1 absent train --target absent --out other
check "train names missing weights" exits 1 absent.safetensors \
    train --init absent.safetensors --out other
check "train refuses a size" exits 2 "multiple of 32" train --out other --size 100
check "train refuses two lengths" exits 2 "not both" train --out other --steps 1 --epochs 1
check "train refuses three lambdas" exits 2 "four numbers" train --out other --lambda 1,1,1
check "train needs --out" exits 2 "--out" train
check "a refused run leaves no folder" test ! -e other
check "a rate that explodes is an error" exits 1 "not a number" \
    train --out exploded --steps 5 --rate 1e30
cp -R sim spoilt && echo '0 0.5 half 0.1 0.1' >spoilt/labels/000002.txt
check "train names a malformed label" exits 1 000002.txt yoco train --source spoilt --out other

# ---- detect ----

check "detect lists each image" prints "000001.png: " \
    detect sim/images --conf 0 --max-det 3 --out drawn --json found.json
check "detect draws each image" test "$(ls drawn | grep -c png)" = 6
check "--max-det limits the results" lines found.json '"category_name"' 18
check "results name their file" lines found.json '"file_name": *"000005.png"' 3
check "detect writes JSON alone to standard output" \
    test "$(detect $image --conf 1 --json - | tr -d ' \n')" = '[]'
check "detect finds the sun itself" prints found yoco detect --model run/last.safetensors $image
check "detect keeps its input" exits 1 000000.png detect $image --json $image
check "detect keeps its input folder" exits 1 sim/images detect sim/images --out sim/images

dd if=$image of=cut.png bs=200 count=1 2>/dev/null
dd if=run/best.safetensors of=cut.safetensors bs=20000 count=1 2>/dev/null
echo 'not what its name says' | tee text.png text.safetensors text.json >text.npy
: >empty.png
for file in absent.png cut.png text.png empty.png; do
    check "detect names $file and goes on" exits 1 $file detect $file $image
    check "$file costs one line and no other image" \
        eval "lines exits.err '^yoco: ' 1 && lines exits.out '000000.png: ' 1"
done
for file in absent.safetensors cut.safetensors text.safetensors; do
    check "detect names the model $file" exits 1 $file yoco detect --model $file $image
done
check "detect needs an image" exits 2 usage yoco detect
check "a mistyped flag names the nearest" exits 2 "did you mean --conf" detect $image --cnf 0.5
check "a number out of range is wrong usage" exits 2 "0 to 1" detect $image --conf 25
check "a mistyped command names the nearest" exits 2 "'detect'" yoco detcet

# ---- eval ----

# The model knows nothing yet, so its own best guesses stand in for the truth.
mkdir own && cp -R sim/images sim/classes.txt own
check "detect writes labels" detect own/images --conf 0 --max-det 3 --labels own/labels
score() { yoco eval --data own --json - "$@" | tr -d ' '; }
check "eval scores each class" prints '"mountain":{' score --detections found.json
check "written detections fit written labels" prints '"all":{"AP":1,' score --detections found.json
check "eval finds them again with the model" eval \
    "score --model run/best.safetensors --sun 270 | grep '\"all\".*\"AR\":1,'"
check "eval names malformed detections" exits 1 text.json yoco eval --data sim --detections text.json
check "eval names missing data" exits 1 absent yoco eval --data absent --model run/best.safetensors
check "eval takes one thing to score" exits 2 "not both" \
    yoco eval --data sim --model run/best.safetensors --detections all.json

# ---- run ----

# npy FILE SHAPE BYTES: an array of zeros, after a header of 128 bytes.
npy() {
    printf '\223NUMPY\001\000\166\000%-117s\n' \
        "{'descr': '<f4', 'fortran_order': False, 'shape': ($2), }" >"$1"
    dd if=/dev/zero bs="$3" count=1 2>/dev/null >>"$1"
}
npy input.npy '1, 32, 64, 1' 8192
npy short.npy '1, 32, 64, 1' 8000
npy colour.npy '1, 32, 32, 3' 12288
npy odd.npy '1, 40, 40, 1' 6400
run() { yoco run run/best.safetensors "$1" --out raw; }
check "run writes three heads" prints raw/2.npy run input.npy
check "the finest head has a cell for 8 px" grep -q '(1, 4, 8, 24' raw/2.npy
check "run says which shape it takes" exits 1 "[N,H,W,1]" run colour.npy
check "run says which sizes it takes" exits 1 "multiples of 32" run odd.npy
for file in absent.npy short.npy text.npy; do
    check "run names $file" exits 1 $file run $file
done

for command in simulate train detect eval run bench; do
    check "$command --help has an example" prints "Example: yoco $command" yoco $command --help
done
