# yoco convert and yoco inspect on data sets.
. "$SOURCE/tests/check.sh"

yoco simulate --out made --count 2 --size 64 2>/dev/null
mkdir -p set/images set/labels
set -- made/images/*
cp "$1" 'set/images/a b.png'
cp "$2" set/images/c.png
printf 'crater\n<"sand", & dune>\n' >set/classes.txt
printf '0 0.25000000 0.50000000 0.25000000 0.12500000\n1 0.50000000 0.50000000 1.00000000 1.00000000\n' >'set/labels/a b.txt'
: >set/labels/c.txt
cp -R set original

round_trip() {
    rm -rf back
    yoco convert set --out "$@" && yoco convert "$1" --out back && diff -r set back
}
check "COCO round trip" round_trip coco/set.json
check "VOC round trip" round_trip voc --to voc
check "keras round trip" round_trip keras/list.txt
check "data.yaml round trip" round_trip yaml/data.yaml
check "Darknet round trip" round_trip darknet --to darknet
mkdir pds4
cp "$SOURCE"/tests/fuzz/seeds/pds4/* set/classes.txt pds4
echo '0 0.5 0.5 1 1' >pds4/lines.txt
yoco convert pds4 --out listed/pds4.txt 2>/dev/null
check "a keras list may name a PDS4 label" prints "0 unreadable; 1 box" yoco inspect listed/pds4.txt
check "COCO ids start at 1" prints '{"id": 1, "image_id": 1, "category_id": 0, "bbox": [8, 28, 16, 8]' yoco convert set --to coco --out -
check "the sun is carried over" sh -c '$RUNNER "$BUILD/yoco" convert made --out sunny && grep -c "png," sunny/scenes.csv | grep 2'

check "a data set is not replaced" exits 1 "exists already" yoco convert voc --out set
check "a label file is not replaced" exits 1 "exists already" yoco convert set --out set/labels/c.txt
check "the input is not replaced" exits 1 "is the input" yoco convert coco/set.json --out coco/set.json
check "an image is not replaced" exits 1 "one of the data set's images" yoco inspect set --out set/images/c.png
check "the input is as it was" diff -r set original

check "counts of images" prints "2 images used (1 background), 0 unlabelled, 0 unreadable" yoco inspect set
check "counts by size" prints "1        1        1        0        0        0  11 to 11" yoco inspect set --classes crater
check "a contact sheet" yoco inspect set --out sheet.png
check "the sheet is a picture" prints 772 yoco inspect sheet.png

mkdir -p splits/images/train splits/images/val splits/labels/train splits/labels/val
cp set/classes.txt splits
for split in train val; do
    cp set/images/c.png splits/images/$split
    cp set/labels/c.txt splits/labels/$split
done
check "splits are not mixed unasked" exits 2 "--split" yoco convert splits --out mixed
check "equal names are told apart" yoco convert splits --out mixed --split all
check "by their folders" test -f mixed/images/train_c.png -a -f mixed/labels/val_c.txt

dd if=original/images/c.png of=set/images/c.png bs=100 count=1 2>/dev/null
check "damaged pixels are found" exits 1 "set/images/c.png" yoco inspect set
echo damaged >set/images/c.png
check "an unreadable image is reported" exits 1 "set/images/c.png" yoco convert set --out rest
check "and the rest are converted" test -f 'rest/labels/a b.txt'
echo '5 0.5 0.5 0.1 0.1' >>'set/labels/a b.txt'
check "inspect gives file and line" exits 1 "set/labels/a b.txt:3: class 5" yoco inspect set
check "a fault stops the work" exits 1 "stopped at 1 fault" yoco convert set --out never.json
check "a missing data set" exits 1 "nowhere: No such file" yoco convert nowhere --out never.json
