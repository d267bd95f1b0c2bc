"""Decoded pixels against Pillow, tifffile, pdr and NumPy."""

import itertools
import subprocess
import warnings

import numpy as np
import pdr
import pytest
import tifffile
from PIL import Image, ImageOps


@pytest.fixture
def decode(build, tmp_path):
    def run(path, ending="npy"):
        out = tmp_path / f"decoded.{ending}"
        subprocess.run([build / "yoco", "convert", path, "--out", out], check=True)
        return np.load(out) if ending == "npy" else np.array(Image.open(out))

    return run


def files(data, pattern, least):
    found = sorted((data / "formats").glob(pattern))
    assert len(found) >= least
    return found


def assert_same(ours, theirs, name=""):
    assert ours.dtype == theirs.dtype.newbyteorder("="), name
    np.testing.assert_array_equal(ours, theirs, err_msg=str(name), strict=False)
    assert ours.shape == theirs.shape, name


def texture(shape, dtype):
    """Smooth, noisy and flat in parts, to reach every filter and both matches and literals."""
    random = np.random.default_rng(1)
    values = np.cumsum(random.normal(0, 3, shape), axis=1) + 100
    values[: shape[0] // 3] = 7
    if np.dtype(dtype).kind == "f":
        return values.astype(dtype)
    return (values * 200.0 ** (np.dtype(dtype).itemsize - 1) / 2).astype("i8").astype(dtype)


def test_png_suite(data, decode):
    for path in files(data, "pngsuite/*.png", 161):
        ours, image = np.atleast_3d(decode(path)), ImageOps.exif_transpose(Image.open(path))
        if image.mode == "I;16":
            assert_same(ours[..., 0], np.array(image), path)
            if "transparency" in image.info:
                assert_same(ours[..., 1] == 0, ours[..., 0] == image.info["transparency"], path)
            continue
        if path.name == "tbbn0g04.png":  # Pillow scales the 4-bit samples, but not the key
            image.info["transparency"] = 255
        theirs = np.array(image.convert({1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}[ours.shape[2]]))
        high_bytes = (ours >> 8 * (ours.itemsize - 1)).astype("u1")  # all that Pillow keeps
        assert_same(high_bytes, np.atleast_3d(theirs), path)


def assert_jpeg_matches(path, decode):
    image = ImageOps.exif_transpose(Image.open(path))
    assert_same(decode(path), np.array(image if image.mode == "L" else image.convert("RGB")), path)


def test_jpeg_files(data, decode):
    for path in files(data, "jpeg/*.jpg", 37):
        assert_jpeg_matches(path, decode)


@pytest.mark.parametrize("size", [(1, 1), (3, 4), (5, 17), (131, 259)])
def test_jpeg_options(size, decode, tmp_path):
    image, path = Image.fromarray(texture((*size, 3), "u1")), tmp_path / "a.jpg"
    for subsampling, progressive, quality, restart in itertools.product(
        range(3), (False, True), (20, 100), (0, 3)
    ):
        options = {"subsampling": subsampling, "progressive": progressive, "quality": quality}
        image.save(path, restart_marker_blocks=restart, **options)
        assert_jpeg_matches(path, decode)


@pytest.mark.parametrize("ending", ["jpg", "png", "tif"])
def test_orientations(ending, decode, tmp_path):
    for orientation in range(1, 9):
        exif, path = Image.Exif(), tmp_path / f"a.{ending}"
        exif[274] = orientation
        Image.fromarray(texture((150, 141, 3), "u1")).save(path, exif=exif)
        with path.open("rb") as file:
            assert_same(decode(path), np.array(ImageOps.exif_transpose(Image.open(file))))


def test_tiff_files(data, decode):
    for path in files(data, "tiff/*.tif*", 17):
        with tifffile.TiffFile(path) as file:
            page = file.pages[0]
            theirs = np.moveaxis(page.asarray(), 0, 2) if page.axes == "SYX" else page.asarray()
        assert_same(decode(path), theirs, path)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"])
def test_tiff_options(dtype, decode, tmp_path):
    pixels, path = texture((70, 101, 3), dtype), tmp_path / "a.tif"
    for compression, order, planar, chunks in itertools.product(
        (None, "lzw", "zlib", "packbits"), "<>", (0, 1), ({"rowsperstrip": 64}, {"tile": (32, 48)})
    ):
        tifffile.imwrite(
            path,
            np.moveaxis(pixels, 2, 0) if planar else pixels,
            photometric="rgb",
            planarconfig="separate" if planar else "contig",
            compression=compression,
            predictor=compression in ("lzw", "zlib") and dtype not in ("u8", "i8"),
            byteorder=order,
            bigtiff=planar == (order == "<"),
            **chunks,
        )
        assert_same(decode(path), pixels, (compression, order, planar, chunks))


def test_tiff_bits_and_left_out_tiles(decode, tmp_path):
    path, pixels = tmp_path / "a.tif", texture((32, 45), "u2") % 4096
    tifffile.imwrite(path, pixels, bitspersample=12)
    assert_same(decode(path), pixels)
    tifffile.imwrite(path, pixels % 2 == 0, photometric="miniswhite")
    assert_same(decode(path), np.array(Image.open(path).convert("L")))
    for dtype in ("i2", "f4"):
        tiles = iter([np.ones((16, 16), dtype), None])
        no_data = [(42113, "s", 0, "-9999")]
        tifffile.imwrite(path, tiles, shape=(16, 32), dtype=dtype, tile=(16, 16), extratags=no_data)
        assert_same(decode(path), tifffile.imread(path))


@pytest.mark.parametrize("compression", ["lzw", "zlib", "packbits"])
def test_one_long_strip(compression, decode, tmp_path):
    pixels, path = texture((1500, 2000), "u2"), tmp_path / "a.tif"
    tifffile.imwrite(path, pixels, compression=compression, rowsperstrip=1500)
    assert_same(decode(path), pixels)


def test_planetary_files(data, decode):
    """Every file of a product, label or data, gives what pdr reads."""
    products = files(data, "pds/*.[IiLxr][MmBa][GgLlw]", 14)
    for path in products:
        if path.name == "pds3_3bands.IMG":  # pdr declines it; this is where its label points
            theirs = np.fromfile(path, ">i2", 300, offset=540).reshape(3, 10, 10)
            assert_same(decode(path), np.moveaxis(theirs, 0, 2))
            continue
        labels = [p for p in products if p.stem == path.stem and p.suffix in (".LBL", ".xml")]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            product = pdr.read(str(labels[0] if labels and path not in labels else path))
            names = filter(lambda name: "HISTOGRAM" not in name, product.keys())
            theirs = next(product[n] for n in names if isinstance(product[n], np.ndarray))
        assert_same(decode(path), np.moveaxis(theirs, 0, 2) if theirs.ndim == 3 else theirs, path)


@pytest.mark.parametrize("shape,dtype", [((), "u1"), ((2,), "u1"), ((3,), "u1"), ((), "u2")])
def test_png_written(shape, dtype, decode, tmp_path):
    pixels = texture((300, 333, *shape), dtype)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert_same(decode(tmp_path / "a.png", "png"), pixels)
    assert (tmp_path / "decoded.png").stat().st_size < 1.25 * (tmp_path / "a.png").stat().st_size


@pytest.mark.parametrize("mode", ["1", "L", "RGB"])
def test_pnm(mode, decode, tmp_path):
    image = Image.fromarray(texture((9, 21, 3), "u1")).convert(mode)
    image.save(tmp_path / "a.pnm", "PPM")
    assert_same(decode(tmp_path / "a.pnm"), np.array(image.convert("L") if mode == "1" else image))
