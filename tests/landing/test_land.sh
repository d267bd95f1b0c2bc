. "$SOURCE/tests/check.sh"

yoco simulate --out descent --descent --count 2 --size 128 --seed 1 2>/dev/null
{ printf 'P5 64 64 255\n' && dd if=/dev/zero bs=4096 count=1 2>/dev/null; } >blank.pgm
echo nonsense >broken.png

check "a descent has a site" prints "000001.png: safe at" yoco land descent --out a --radius 4 --conf 0.9
check "landing.json has both frames" test "$(grep -c '"site": {"x": ' a/landing.json)" = 2
check "the page has a slider" grep -q 'type=range' a/report.html
check "a site can be too wide" prints "no safe site" yoco land descent --out a --radius 65 --sun 90
check "--sun is used" test "$(grep -c '"sun": 90,' a/landing.json)" = 2
check "a blank frame is unusable" prints "blank.pgm: unusable (blank" yoco land blank.pgm --out b
check "a broken frame fails the run" exits 1 broken.png \
    yoco land descent/images/000000.png broken.png blank.pgm --out c --radius 4 --conf 0.9 --sun 0
check "and does not inherit a site" test "$(grep -c '"site": null' c/landing.json)" = 2
check "--out is required" exits 2 --out yoco land descent
