#!/bin/sh
# Usage: reproduce.sh YOCO OUT   The paper's experiments. docs/experiments.md lists the variables.
set -eu
here=$(dirname "$0") program=$1 out=$2/${SCALE:=quick}
: "${MARS:=../shared/mars}" "${SIM10K:=}" "${CITYSCAPES:=}" "${INIT:=}"
: "${PARTS:=mars city default ablation}"
. "$here/common.sh"

# The budgets: of the paper's two experiments, and of each run of the comparisons over seeds.
case $SCALE in
tiny) images=10 size=64 paper="--arch nano --size 64 --batch 2 --steps 2" short="--size 32 --batch 2 --steps 2" ;;
quick)
    # From random weights, the paper's loss and schedule learn next to nothing in so few steps.
    images=2000 size=416 short="--size 128 --steps 1000"
    paper="--arch nano --batch 8 --steps 1000 --loss iou --schedule cosine --rate 0.004 --lambda 0.1,0.1,0.1,0.1"
    ;;
full) images=8851 size=416 paper="" short="" ;;
*) echo "make reproduce: SCALE is tiny, quick or full, not '$SCALE'" >&2 && exit 2 ;;
esac

mkdir -p "$out"
for part in $PARTS; do
    [ -e "$here/$part.sh" ] || { echo "make reproduce: there is no part '$part'" >&2 && exit 2; }
    . "$here/$part.sh" >"$out/$part.md"
    cat "$out/$part.md"
    echo
done
echo "The tables and pictures are in $out."
