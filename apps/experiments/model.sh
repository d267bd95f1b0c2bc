#!/bin/sh
# Usage: model.sh YOCO OUT   Trains the shipped model, from simulation alone.
set -eu
program=$1 out=$2
. "$(dirname "$0")/common.sh"

simulate simulated --count 16000 --size 320 --seed 1 --world both
train run --source "$out/simulated" --arch small --steps 12000 --seed 1
rm -f "$out/terrain.safetensors"
yoco convert "$out/run/last.safetensors" --out "$out/terrain.safetensors" --half
echo "To ship it, copy $out/terrain.safetensors to models/shipped/ and run make."
