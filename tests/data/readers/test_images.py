"""Folders and zips of images."""

import io
import struct
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from rbmcore.data.preparation.assemble import read_dataset
from rbmcore.data.preprocessor import Preprocessor


def encoded(image, kind="PNG", **saving):
    buffer = io.BytesIO()
    image.save(buffer, kind, **saving)
    return buffer.getvalue()


def png(pixels):
    return encoded(Image.fromarray(pixels))


def on_its_side(pixels):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(Image.fromarray(np.rot90(pixels)), exif=exif)


@pytest.fixture
def folder(pictures, save, tmp_path):
    """Writes the pictures, every third one through `odd`."""

    def folder(name, odd=png, usual=png):
        for at, (pixels, digit) in enumerate(zip(*pictures, strict=True)):
            save((usual if at % 3 else odd)(pixels), f"{name}/{'abé'[digit]}/{at}.png")
        return tmp_path / name

    return folder


FORMS = {
    "larger": lambda p: png(p.repeat(3, axis=0).repeat(2, axis=1)),
    "colour": lambda p: png(np.stack([p] * 3, axis=-1)),
    "palette": lambda p: encoded(Image.fromarray(p).convert("P")),
    "16 bits": lambda p: png(p.astype(np.uint16) * 257),
    "transparent": lambda p: png(np.stack([np.full_like(p, 255)] * 3 + [p], axis=-1)),
    "another format": lambda p: encoded(Image.fromarray(p), "BMP"),
    "turned by the camera": on_its_side,
}


@pytest.mark.parametrize("form", FORMS)
def test_mixed_images_give_the_clean_result(form, folder):
    data = read_dataset(folder("mixed", FORMS[form]))
    assert data.fingerprint == read_dataset(folder("clean")).fingerprint
    assert (data.image_shape, data.visible, data.x_train.max()) == ((8, 8), "bernoulli", 1)


def test_black_ink_on_nothing_gets_white_paper(folder):
    def ink(pixels):
        return png(np.stack([0 * pixels, pixels], axis=-1))

    data = read_dataset(folder("ink", ink, ink))
    assert np.allclose(data.x_train, 1 - read_dataset(folder("clean")).x_train, atol=1e-6)
    assert "Transparent areas became white." in data.preprocessing["notes"]


def test_colour_can_be_kept_and_the_size_chosen(folder):
    path = folder("red", lambda p: png(np.stack([p, 0 * p, 0 * p], axis=-1)))
    assert "turned to grey" in read_dataset(path).preprocessing["notes"][0]
    data = read_dataset(path, colour="rgb", image_shape=(4, 6))
    assert data.image_shape == (3, 4, 6)
    assert data.x_train[:, :24].sum() > 1.2 * data.x_train[:, 24:48].sum()


def test_a_zip_with_a_wrapper_and_system_files(folder, tmp_path):
    path = folder("clean")
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(path.rglob("*.png"), reverse=True):
            archive.write(file, f"My data/train/{file.parent.name}/{file.name}")
        for stray in (
            "__MACOSX/My data/a/._0.png",
            "My data/.DS_Store",
            "My data/train/a/Thumbs.db",
            "read.txt",
        ):
            archive.writestr(stray, "stray")
    data = read_dataset(tmp_path / "a.zip")
    assert (data.fingerprint, data.class_names) == (read_dataset(path).fingerprint, ("a", "b", "é"))
    assert data.preprocessing["notes"] == ["Left out, as not images that can be read: 'read.txt'."]


def test_test_images_inside_or_apart(folder, tmp_path):
    train, test = folder("set/train"), folder("set/test", FORMS["larger"], FORMS["larger"])
    apart = read_dataset(train, test=test, group="none")
    assert np.array_equal(apart.x_train, apart.x_test)
    assert len(read_dataset(tmp_path / "set", group="none").x_test) == 30


def test_faults_in_folders(folder, save, refusal):
    path = folder("set")
    assert "outside any class folder: '0.png'" in refusal(path / "a")
    save((path / "a/0.png").read_bytes(), "set/c/only.png")
    assert "'c' has only one example" in refusal(path)
    save((path / "a/0.png").read_bytes()[:60], "set/c/cut.png")
    assert "'c/cut.png' cannot be read" in refusal(path)


@pytest.mark.parametrize("entry", ["../out/a.png", "/out/a.png", "a\\..\\..\\a.png"])
def test_a_zip_that_points_outside_itself(entry, pictures, refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(entry, png(pictures[0][0]))
    assert "a path outside it" in refusal(tmp_path / "a.zip")
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


@pytest.mark.parametrize(("kind", "black", "step"), [("u2", 0, 16), ("i4", -1000, 8), ("f4", 0, 1 / 256)])
def test_deep_images_span_their_real_range(kind, black, step, folder):
    def deep(pixels):
        return encoded(Image.fromarray((pixels * float(step) + black).astype(kind)), "TIFF")

    path = folder("deep", deep, deep)
    data = read_dataset(path)
    assert data.fingerprint == read_dataset(folder("clean")).fingerprint
    dim = deep(np.full((8, 8), 51))
    assert np.allclose(Preprocessor.of(data).read(Image.open(io.BytesIO(dim))).x, 0.2)


def deep_colour_png(pixels, planes):
    """Pillow cannot write 16-bit colour. The values use 12 bits, and a fourth plane is opaque."""
    values = np.stack([pixels.astype(int) * 16] * 3 + [np.full(pixels.shape, 65535)], -1)[..., :planes]
    lines = b"".join(b"\0" + row.astype(">u2").tobytes() for row in values)
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 8, 8, 16, 4 * planes - 10, 0, 0, 0),
        b"IDAT" + zlib.compress(lines),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )


@pytest.mark.parametrize("planes", [3, 4])
def test_colour_of_12_bits_is_not_black(planes, folder):
    path, clean = folder("deep", *[lambda pixels: deep_colour_png(pixels, planes)] * 2), folder("clean")
    data = read_dataset(clean)
    assert read_dataset(path).fingerprint == data.fingerprint
    fitted = Preprocessor.of(data)
    assert np.allclose(fitted.read(path).x, fitted.read(clean).x, atol=0.005)


@pytest.mark.parametrize("trained_on", ["light ink", "dark ink", "an array"])
def test_each_new_image_takes_the_training_polarity(trained_on, folder, pictures, tmp_path):
    x, y = pictures
    np.savez(tmp_path / "a.npz", x=x.swapaxes(1, 2) / 255, y=y)
    write = (lambda pixels: png(255 - pixels)) if trained_on == "dark ink" else png
    is_array = trained_on == "an array"
    data = read_dataset(tmp_path / "a.npz" if is_array else folder("set", write, write), transpose=is_array)
    forms = [x[0], 255 - x[0], np.stack([0 * x[0], x[0]], -1), np.stack([0 * x[0] + 255, x[0]], -1)]
    rows = Preprocessor.of(data).read([Image.fromarray(each) for each in forms])
    expected = x[0].ravel() / 255
    assert np.allclose(rows.x, 1 - expected if trained_on == "dark ink" else expected, atol=0.005)
    assert "2 of 4 images were inverted" in rows.notes[-1]


def test_an_image_that_is_an_array_takes_the_training_polarity(folder, pictures):
    fitted, image = Preprocessor.of(read_dataset(folder("set"))), pictures[0][0]
    rows = fitted.read(np.stack([image, 255 - image]))
    assert np.allclose(rows.x, image.ravel() / 255) and "1 of 2 images were inverted" in rows.notes[-1]
    assert "scaled=True" in fitted.read(1 - image / 255).notes[-1]


def test_photographs_are_never_inverted(folder):
    data = read_dataset(folder("both", lambda pixels: png(255 - pixels)))
    assert not Preprocessor.of(data).read(folder("clean")).notes


def test_held_out_images_do_not_set_the_range(save, tmp_path):
    for at in range(10):
        save(png(np.array([[0, 400 * at + 400]], "u2")), f"set/{at % 2}/{at}.png")
    sets = [read_dataset(tmp_path / "set", test_share=0.5, split_seed=seed) for seed in range(4)]
    assert all(data.x_train.max() == 1 for data in sets)
    assert min(data.preprocessing["levels"][1] for data in sets) < 4000


def test_further_pages_are_mentioned(folder):
    def paged(pixels):
        return encoded(Image.fromarray(pixels), "TIFF", save_all=True, append_images=[Image.new("L", (8, 8))])

    assert "first page" in read_dataset(folder("paged", paged)).preprocessing["notes"][0]
