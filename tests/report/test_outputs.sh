# Slips in naming an output cost neither a file nor the work.
. "$SOURCE/tests/check.sh"

yoco simulate --out data --count 2 --size 32 2>/dev/null
cp -R data original
image=data/images/000000.png
echo $image >list.txt
detect() { yoco detect --sun 0 "$@"; }
before_the_work() { exits "$@" && test ! -s exits.out; }

check "--json with no name keeps the first picture" \
    before_the_work 1 "would be lost" detect --json data/images/*.png
check "--csv keeps a list of inputs" exits 1 "would be lost" detect list.txt --csv list.txt
check "--csv keeps another table" exits 1 "would be lost" detect data --csv data/scenes.csv
check "eval keeps a data set's files" exits 1 "would be lost" \
    yoco eval --data data --json data/classes.txt
check "--out keeps other pictures of the same names" exits 1 "would be lost" \
    detect original --out data/images
check "so nothing has changed" diff -r data original

: >empty.json
for time in once twice; do
    check "detect writes its results $time" detect data --out found --json empty.json --csv found/a
    check "eval writes its scores $time" yoco eval --data data --sun 0 --json scores
done
mkdir -p stopped/.000001.png.partial # in the way of the second drawing
check "a run may stop half way" exits 1 000001.png detect data --out stopped
rmdir stopped/.000001.png.partial
check "and be repeated" detect data --out stopped

resume() { yoco train --source data --size 32 --batch 1 --steps 1 --resume --out "$1"; }
mkdir other && cp list.txt other/results.csv
check "--resume keeps another command's page" exits 1 "would be lost" resume found
check "and another program's results" exits 1 "would be lost" resume other

check "a missing folder shows early" before_the_work 1 "no folder" detect $image --json absent/a
check "so does a folder for a file" before_the_work 1 "is a folder" detect $image --csv data
check "two results need two files" exits 2 "cannot both" detect $image --json same --csv same
check "an empty name is wrong usage" exits 2 "empty" detect $image --out ''
