# yoco eval on files of detections, with no images on the disk.
. "$SOURCE/tests/check.sh"

cat >truth.json <<'END'
{"images": [{"id": 1, "file_name": "a.png", "width": 100, "height": 100}],
 "categories": [{"id": 1, "name": "crater"}, {"id": 2, "name": "sand"}],
 "annotations": [{"id": 0, "image_id": 1, "category_id": 1, "bbox": [0, 0, 10, 10]},
                 {"id": 1, "image_id": 1, "category_id": 1, "bbox": [50, 50, 10, 10]}]}
END
cat >perfect.json <<'END'
[{"image_id": 1, "category_id": 1, "bbox": [0, 0, 10, 10], "score": 0.9},
 {"image_id": 1, "category_id": 1, "bbox": [50, 50, 10, 10], "score": 0.8}]
END
echo '[]' >empty.json
sed 's/"image_id": 1/"image_id": 42/' perfect.json >strange.json

score() { yoco eval --data truth.json --detections "$@"; }
check "annotation id 0 can be found" prints '{"all": {"AP": 1, "AP50": 1,' score perfect.json --json -
check "and the difference is named" exits 0 "pycocotools" score perfect.json
check "the protocol is named" prints "COCO protocol" score perfect.json
check "an absent class is n/a" prints "AP50  0.50      all            100.0      n/a    100.0" score perfect.json
check "and null in JSON" prints '"sand": {"AP": null' score perfect.json --json -
check "no detections score 0" prints '{"all": {"AP": 0,' score empty.json --json -
check "a cap that bites is reported" exits 0 "raise --max-det" score perfect.json --max-det 1
check "unknown images are listed" exits 1 "id 42" score strange.json

for split in train val; do
    mkdir -p set/images/$split set/labels/$split
    printf 'P2 2 2 9 1 2 3 4' >set/images/$split/1.pgm
    echo '0 0.5 0.5 1 1' >set/labels/$split/1.txt
    echo '[{"file_name": "'$split'/1.pgm", "category_id": 0, "bbox": [0, 0, 2, 2], "score": 1}]' >$split.json
done
echo crater >set/classes.txt
check "a detection in val counts" prints '"AP50": 1,' yoco eval --data set --detections val.json --json -
check "one in train is not taken for it" exits 1 "train/1.pgm" yoco eval --data set --detections train.json
