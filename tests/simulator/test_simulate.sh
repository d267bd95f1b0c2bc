# yoco simulate, as a user runs it.
. "$SOURCE/tests/check.sh"

small() { yoco simulate --size 64 "$@"; }
differ() { ! cmp -s "$1" "$2"; }
lines() { [ "$(wc -l <"$1")" -eq "$2" ]; }

check "writes a data set" exits 0 "wrote 12 images" small --out one --count 12 --threads 1
check "names the classes" test "$(cat one/classes.txt | tr '\n' ' ')" = "crater sand mountain "
check "has an image and labels for each scene" test -s one/images/000011.png -a -f one/labels/000011.txt
check "has a header and a row for each scene" lines one/scenes.csv 13
check "records the file and the sun first" grep -q '^file,sun,' one/scenes.csv
check "writes YOLO text" awk 'NF != 5 || $1 > 2 || $2 > 1 || $4 <= 0 { exit 1 } END { exit NR == 0 }' one/labels/*.txt

small --out three --count 12 --threads 3 --isa portable 2>/dev/null
check "gives the same bytes for any threads and instruction set" diff -r one three
small --out fewer --count 2 2>/dev/null
check "an image does not depend on the count" cmp one/images/000001.png fewer/images/000001.png
for flag in "--seed 1" "--world moon" "--look faded" --descent; do
    small --out "with $flag" --count 2 $flag 2>/dev/null
    check "$flag writes images" test -s "with $flag/images/000001.png"
    check "$flag changes them" differ one/images/000001.png "with $flag/images/000001.png"
done

check "refuses a folder in use" exits 1 "not empty" small --out one --count 1 --seed 9
check "and leaves it alone" diff -r one three
mkdir empty
check "takes an empty folder" small --out empty --count 1
check "refuses a file" exits 1 "one/classes.txt" small --out one/classes.txt --count 1
check "refuses a tiny size" exits 2 "--size" yoco simulate --out tiny --count 1 --size 31
check "refuses an unknown world" exits 2 "moon" small --out venus --count 1 --world venus
