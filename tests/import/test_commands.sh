# Converting, inspecting and training from Darknet's files, through the command.
. "$SOURCE/tests/check.sh"

cat >x.cfg <<END
[net]
width=64
height=64
channels=3
[convolutional]
batch_normalize=1
filters=4
size=3
stride=2
pad=1
activation=leaky
[maxpool]
size=4
stride=4
[convolutional]
batch_normalize=1
filters=4
groups=4
size=3
pad=1
activation=leaky
[convolutional]
filters=7
activation=linear
[yolo]
anchors=12,12
classes=2
END
printf 'crater\r\nrock\r\n' >x.names

# weights COUNT: version 0.2.0, four billion images seen, and COUNT floats near 0.06.
weights() {
    printf '\000\000\000\000\002\000\000\000\000\000\000\000\377\377\377\377\000\000\000\000'
    count=$1
    while [ "$count" -gt 0 ]; do
        printf 'ppp='
        count=$((count - 1))
    done
}
weights 211 >x.weights
weights 176 >x.conv.3
weights 210 >short.weights

check 'converts' prints 'fit stretch' yoco convert x.cfg x.weights x.names --out x.safetensors
sed 's/=/ = /; s/$/ # a comment/' x.cfg >spaced.CFG
yoco convert x.names x.weights spaced.CFG --out same.safetensors >/dev/null
check 'layout and order of inputs change no byte' cmp x.safetensors same.safetensors
check 'numbers classes that have no names' exits 0 class0 \
    yoco convert x.cfg x.weights --out y.safetensors --fit letterbox
check 'stores the fit' prints 'fit letterbox' yoco inspect y.safetensors
sed 's/^width/letter_box=1\
&/' x.cfg >boxed.cfg
check 'follows letter_box' prints 'fit letterbox' yoco convert boxed.cfg x.weights --out y.safetensors
check 'refuses a wrong length' exits 1 'short.weights: wrong length' \
    yoco convert x.cfg short.weights --out z.safetensors
check 'and writes nothing' test ! -e z.safetensors
check 'needs both files' exits 2 'X.cfg X.weights' yoco convert x.weights --out z.safetensors
check 'keeps its input' exits 1 x.safetensors yoco convert x.safetensors --half --out x.safetensors
yoco convert x.safetensors --half --out half.safetensors >/dev/null
check 'writes fp16' prints F16 yoco inspect half.safetensors

check 'names the classes' prints '2: crater, rock' yoco inspect x.safetensors
check 'counts trainable weights' prints '195 trainable' yoco inspect x.cfg
check 'reads a header' prints 4294967295 yoco inspect x.conv.3

yoco simulate --out data --count 4 --size 64 >/dev/null 2>&1
train() { yoco train --source data --size 64 --batch 2 --steps 2 "$@"; }
check 'heads follow the data' exits 0 'not loaded, of 3 layers: conv2' \
    train --arch x.cfg --init x.weights --out a
check 'images seen are no step count' prints 'step           2' yoco inspect a/last.safetensors
check 'starts from a backbone' exits 0 'not loaded, of 3 layers: conv2' \
    train --arch x.cfg --init x.conv.3 --out b --recipe paper --target data/images
check 'takes the architecture from a model' exits 0 "class 'sand'" train --init x.safetensors --out c
check 'and the normalisation' prints 'normalise none' yoco inspect c/best.safetensors
check 'a checkpoint starts a new run' exits 0 'loaded all 3' train --init a/last.safetensors --out d
check 'which counts from 0' prints 'step           2' yoco inspect d/last.safetensors
check 'refuses damaged weights' exits 1 'wrong length' train --arch x.cfg --init short.weights --out e
