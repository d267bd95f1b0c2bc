. "$SOURCE/tests/check.sh"
seeds=$SOURCE/tests/fuzz/seeds

same_pixels() { yoco convert "$1" --out 1.npy && yoco convert "$2" --out 2.npy && cmp 1.npy 2.npy; }

check "an image converts to PNG" yoco convert "$seeds/pnm/deep.pgm" --out deep.png
check "and keeps its 16 bits" same_pixels deep.png "$seeds/png/deep.png"
check "what PNG cannot hold is stretched aloud" \
    exits 0 ".npy keeps them" yoco convert "$seeds/tiff/float.tif" --out float.png
check "the input is not overwritten" exits 1 "input" yoco convert deep.png --out ./deep.png

cp "$seeds/pds4/pixels.dat" pixels.npy
sed s/pixels.dat/pixels.npy/ "$seeds/pds4/lines.xml" >lines.xml
check "nor is a label's data file" exits 1 "input" yoco convert lines.xml --out pixels.npy

check "inspect gives the upright size" prints "19 x 13" yoco inspect "$seeds/jpeg/turned.jpg"
check "inspect gives the values" prints "-20100 to 14874" yoco inspect "$seeds/pds3/prefix.img"
check "inspect knows a PDS4 label" prints "PDS4" yoco inspect lines.xml
dd if="$seeds/jpeg/420.jpg" of=cut.jpg bs=680 count=1 2>/dev/null
check "inspect finds truncation" exits 1 "cut.jpg: truncated" yoco inspect cut.jpg
