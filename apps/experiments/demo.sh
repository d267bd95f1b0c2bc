#!/bin/sh
# Usage: demo.sh YOCO OUT [TARGET]   Without TARGET, faded simulated images stand in for real ones.
set -eu
program=$1 out=$2 target=${3:-}
yoco() {
    printf '\n$ yoco %s\n' "$*" >&2
    "$program" "$@"
}
[ -z "$target" ] || [ -e "$target" ] || { echo "make demo: $target: no such folder" >&2 && exit 1; }

# Each demo gets a new folder, so none replaces an earlier one.
number=1
while [ -e "$out/$number" ]; do number=$((number + 1)); done
out=$out/$number

yoco simulate --out "$out/source" --count 2500 --size 256 --seed 1
yoco simulate --out "$out/test" --count 60 --seed 3 --look faded
[ -n "$target" ] || yoco simulate --out "$out/unlabelled" --count 300 --size 256 --seed 2 --look faded
yoco train --source "$out/source" --target "${target:-$out/unlabelled/images}" --out "$out/run" \
    --size 128 --steps 1200
model=$out/run/best.safetensors
yoco eval --model "$model" --data "$out/test" --min-size 10 --out "$out/scores"
yoco detect --model "$model" "${target:-$out/test/images}" --out "$out/pictures" >"$out/found.txt"

cat <<END

The scores are for faded simulated images. Open these in a browser:
  $out/pictures/report.html   the boxes on each picture
  $out/scores/report.html     truth beside prediction
  $out/run/report.html        how training went
END
