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
