# `make reproduce`, on miniatures of SIM10k's and Cityscapes' layouts.
. "$SOURCE/tests/check.sh"

yoco simulate --out made --count 4 --size 64 2>/dev/null
mkdir -p sim10k/VOC2012/JPEGImages sim10k/VOC2012/Annotations
for i in 0 1 2; do
    cp made/images/00000$i.png sim10k/VOC2012/JPEGImages/338464$i.png
    box='<bndbox><xmin>9</xmin><ymin>9</ymin><xmax>40</xmax><ymax>30</ymax></bndbox>'
    echo "<annotation><filename>338464$i.png</filename><object><name>car</name>$box</object>
        <object><name>person</name>$box</object></annotation>" >sim10k/VOC2012/Annotations/338464$i.xml
done

# One car, instance 26001, on a road, label 7.
awk 'BEGIN { print "P2 64 64 65535"
    for (i = 0; i < 4096; i++) print (i % 64 >= 10 && i % 64 < 40 && i >= 640 && i < 1920) ? 26001 : 7 }' >mask.pgm
for split in train val; do
    mkdir -p city/leftImg8bit/$split/ulm city/gtFine/$split/ulm
    cp made/images/000003.png city/leftImg8bit/$split/ulm/ulm_000000_000019_leftImg8bit.png
    yoco convert mask.pgm --out city/gtFine/$split/ulm/ulm_000000_000019_gtFine_instanceIds.png 2>/dev/null
done

printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$RUNNER" "$BUILD/yoco" >program
chmod +x program
reproduce() { env SCALE=tiny "$@" sh "$SOURCE/apps/experiments/reproduce.sh" ./program out; }

check "it says what it cannot run" prints "Not run: SIM10K" reproduce PARTS=city
check "it runs the city experiment" prints "city-yoco, from scratch" reproduce PARTS=city SIM10K=sim10k CITYSCAPES=city
check "and scores the one car for both models" test "$(grep -c '^Objects  *1  *1$' out/tiny/city.md)" = 2
check "only YOCO has a target" test "$(cat out/tiny/city-*/settings.json | grep -c '"target": null')" = 1
check "and their pictures stand side by side" grep -q '<img src="city-yolov3/.*<img src="city-yoco/' out/tiny/cityscapes.html
