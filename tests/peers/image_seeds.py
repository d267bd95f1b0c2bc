"""Writes the small images in tests/fuzz/seeds, mostly with other people's encoders.

All show one ramp, so tests/image/test_formats.c can check them without Python. Run from the
root; it needs Pillow, tifffile, imagecodecs and ImageMagick.
"""

import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image

SEEDS = Path("tests/fuzz/seeds")


def ramp(dtype: str, channels: int = 1) -> Any:
    """19 x 13 pixels of 5x + 7y + 30c, scaled to use the range of the type."""
    y, x, c = np.mgrid[:13, :19, :channels]
    level = (5 * x + 7 * y + 30 * c).squeeze()
    kind, size = np.dtype(dtype).kind, np.dtype(dtype).itemsize
    if kind == "f":
        return (level / 4 - 10).astype(dtype)
    return ((level - 100 * (kind == "i")) * {1: 1, 2: 201}.get(size, 10000019)).astype(dtype)


def place(name: str) -> Path:
    (SEEDS / name).parent.mkdir(parents=True, exist_ok=True)
    return SEEDS / name


def turned(image: Image.Image) -> tuple[Image.Image, Image.Exif]:
    exif = Image.Exif()
    exif[274] = 6
    return image.transpose(Image.Transpose.ROTATE_90), exif


def write_photographs() -> None:
    grey, rgb = Image.fromarray(ramp("u1")), Image.fromarray(ramp("u1", 3))
    sideways, exif = turned(rgb)
    grey.save(place("png/grey.png"), transparency=255)
    rgb.convert("RGBA").save(place("png/stored.png"), compress_level=0)
    rgb.quantize(256).save(place("png/palette.png"))
    sideways.save(place("png/turned.png"), exif=exif)
    Image.fromarray(ramp("u2")).save(place("png/deep.png"))
    interlace = ["-strip", "-interlace", "PNG", f"PNG24:{place('png/interlaced.png')}"]
    subprocess.run(["convert", place("png/stored.png"), *interlace], check=True)
    best: dict[str, Any] = {"quality": 98, "optimize": True}
    grey.save(place("jpeg/grey.jpg"), restart_marker_blocks=2, **best)
    rgb.save(place("jpeg/420.jpg"), quality=98)
    rgb.save(place("jpeg/progressive.jpg"), progressive=True, subsampling=1, **best)
    rgb.convert("CMYK").save(place("jpeg/cmyk.jpg"), **best)
    sideways.save(place("jpeg/turned.jpg"), exif=exif, subsampling=0, **best)


def write_tiffs() -> None:
    def write(name: str, pixels: Any, **options: Any) -> None:
        tifffile.imwrite(place(f"tiff/{name}.tif"), pixels, metadata=None, software="", **options)

    planes = np.moveaxis(ramp("u2", 3), 2, 0)
    inverse = np.tile(np.arange(255, -1, -1, dtype="u2") * 257, (3, 1))
    write("strips", ramp("i2"), byteorder=">", rowsperstrip=5)
    write("big", ramp("i8"), bigtiff=True, compression="zlib", predictor=False)
    write("tiles", ramp("u1", 3), tile=(16, 16), compression="lzw", predictor=2)
    write("planes", planes, photometric="rgb", planarconfig="separate", compression="packbits")
    write("float", ramp("f4"), compression="zlib", predictor=3, extratags=[(42113, "s", 0, "-99")])
    write("words", ramp("u4"), byteorder=">", compression="lzw", predictor=2, rowsperstrip=4)
    write("palette", 255 - ramp("u1")[::-1], colormap=inverse, extratags=[(274, "H", 1, 4)])
    write("inverted", 255 - ramp("u1"), photometric="miniswhite")


def write_arrays() -> None:
    np.save(place("npy/plain.npy"), ramp("i1"))
    np.save(place("npy/fortran.npy"), np.asfortranarray(ramp(">f4", 3)))
    Image.fromarray(ramp("u1", 3)).save(place("pnm/rgb.ppm"))
    Image.fromarray(ramp("u2")).save(place("pnm/deep.pgm"))
    numbers = " ".join(map(str, ramp("u1").ravel()))
    place("pnm/text.pgm").write_text(f"P2\n# a ramp\n19 13\n255\n{numbers}\n")


def with_prefixes(pixels: Any, size: int) -> bytes:
    return b"".join(b"\xee" * size + row.tobytes() for row in pixels)


def write_planetary() -> None:
    def pds3(name: str, pointer: str, keys: str, pixels: bytes) -> None:
        label = (
            f"ODL_VERSION_ID = ODL3\n/* a ramp */\nRECORD_BYTES = 64\n^IMAGE = {pointer}\n"
            'NOTE = "two\n lines"\nGROUP = G\n LINES = (1, {2, 3}) <m>\nEND_GROUP\n'
            f"OBJECT = IMAGE\n LINES = 13\n LINE_SAMPLES = 19\n{keys}END_OBJECT = IMAGE\nEND\n"
        )
        place(f"pds3/{name}.img").write_bytes(
            label.replace("\n", "\r\n").encode().ljust(512) + pixels
        )

    def vicar(name: str, keys: str, pixels: bytes) -> None:
        label = f"LBLSIZE=200 NL=13 NS=19 {keys} TASK='IT''S' NL=(1,'A B')"
        place(f"vicar/{name}.vic").write_bytes(label.encode().ljust(200, b"\0") + pixels)

    prefixed, lines = with_prefixes(ramp(">i2"), 6), np.moveaxis(ramp("<f4", 3), 2, 1).tobytes()
    pds3("prefix", "9", "SAMPLE_TYPE=SUN_INTEGER\nSAMPLE_BITS=16\nLINE_PREFIX_BYTES=6\n", prefixed)
    keys = "SAMPLE_TYPE=PC_REAL\nSAMPLE_BITS=32\nBANDS=3\nBAND_STORAGE_TYPE=LINE_INTERLEAVED\n"
    pds3("lines", "513 <BYTES>", keys + "MISSING_CONSTANT=16#FF7FFFFB#\n", lines)
    vicar("prefix", "FORMAT='HALF' INTFMT='HIGH' RECSIZE=44 NBB=6 NLB=1", bytes(44) + prefixed)
    vicar("lines", "FORMAT='REAL' REALFMT='RIEEE' RECSIZE=76 ORG='BIL' NB=3", lines)
    vicar("pixels", "FORMAT='BYTE' RECSIZE=3 ORG='BIP' NB=3", ramp("u1", 3).tobytes())
    axes = "".join(
        f"<Axis_Array><axis_name>{name}</axis_name><elements>{size}</elements>"
        f"<sequence_number>{number}</sequence_number></Axis_Array>\n"
        for name, size, number in [("Band", 3, 2), ("Line", 13, 1), ("Sample", 19, 3)]
    )
    place("pds4/pixels.dat").write_bytes(bytes(7) + lines)
    place("pds4/lines.xml").write_text(
        '<?xml version="1.0"?>\n<Product_Observational>\n<File_Area_Observational>\n'
        "<File><file_name>pixels.dat</file_name></File>\n"
        '<Array_3D_Image><offset unit="byte">7</offset>\n'
        f"<Element_Array><data_type>IEEE754LSBSingle</data_type></Element_Array>\n{axes}"
        "<Special_Constants><missing_constant>0xFF7FFFFB</missing_constant></Special_Constants>\n"
        "</Array_3D_Image>\n</File_Area_Observational>\n</Product_Observational>\n"
    )


if __name__ == "__main__":
    write_photographs()
    write_tiffs()
    write_arrays()
    write_planetary()
