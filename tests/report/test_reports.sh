# What the pages hold. tests/peers/test_pages.py opens them in a browser.
. "$SOURCE/tests/check.sh"

yoco simulate --out data --count 3 --size 96 --seed 5 2>/dev/null
printf '<b>&"crater\nsand\nmountain\n' >data/classes.txt
rm data/scenes.csv
mv data/images/000000.png 'data/images/<i>#.png'
mv data/labels/000000.txt 'data/labels/<i>#.txt'
echo '[]' >none.json

is_escaped() { grep -qF "$2" "$1" && ! grep -qE '<i>|<b>&"' "$1"; }
check "eval writes a page" yoco eval --data data --detections none.json --out scores
check "a class stays text" is_escaped scores/report.html '&#60;b&#62;&#38;&#34;crater'
check "detect writes a page" yoco detect data --out found --sun 0
check "a file's name stays text" is_escaped found/report.html 'href="%3Ci%3E%23.png">&#60;i&#62;#.png'
check "a page can be written again" yoco eval --data data --detections none.json --out scores
check "but not over another command's" exits 1 "would be lost" yoco detect data --out scores

# More files than one batch holds, with a broken one among them.
mkdir many
for i in 1 2 3 4 5 6 7 8 9; do
    cp "data/images/00000$((1 + i % 2)).png" "many/$i.png"
done
echo nonsense >many/4.png
detect_many() {
    exits 1 4.png yoco detect many --out "out$1" --threads "$1" --sun 0 --conf 0.05 && mv exits.out "out$1"
}
check "one thread reads ahead" detect_many 1
check "and so do three" detect_many 3
check "to the same bytes" diff -r out1 out3
check "each file keeps its own result" cmp out1/1.png out1/9.png
check "the page lists the broken file" grep -q '<li>many/4.png' out1/report.html
