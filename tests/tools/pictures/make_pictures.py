"""Writes samples/: small files of every kind, each with the pixels that Pillow reads from it in a .ppm file."""

import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps

FOLDER = Path(__file__).parent / "samples"
WIDTH, HEIGHT = 19, 13

# The first column and row of each pass of an interlaced PNG, and its steps.
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]


def drawn(channels: int) -> Any:
    y, x, channel = np.indices((HEIGHT, WIDTH, channels))
    return (((11 + 3 * channel) * x + 19 * y + 70 * channel) % 256).astype(np.uint8)


def record(path: Path) -> None:
    picture = ImageOps.exif_transpose(Image.open(path))
    if picture.mode == "I;16":  # Pillow would clip it rather than scale.
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    white = Image.new("RGBA", picture.size, "white")
    Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB").save(f"{path}.ppm")


def save(picture: Image.Image, name: str, **options: Any) -> None:
    picture.save(FOLDER / name, **options)
    record(FOLDER / name)


def save_interlaced_16_bits(name: str) -> None:
    """Pillow reads such a file, but writes none."""
    pixels = (drawn(3).astype(np.uint16) * 256 + 200).astype(">u2")
    rows = b"".join(b"\0" + row.tobytes() for x, y, across, down in ADAM7 for row in pixels[y::down, x::across])
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", WIDTH, HEIGHT, 16, 2, 0, 0, 1), b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = [struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks]
    (FOLDER / name).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    record(FOLDER / name)


def turned(orientation: int) -> Image.Exif:
    exif = Image.Exif()
    exif.endian = "<" if orientation % 2 else ">"
    exif[ExifTags.Base.Make] = "a camera"
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def main() -> None:
    colour, translucent = Image.fromarray(drawn(3)), Image.fromarray(drawn(4))
    save(colour, "colour.png")
    save(translucent, "alpha.png")
    save(colour, "clear-colour.png", transparency=colour.getpixel((3, 3)))
    save(colour.convert("L"), "grey.png")
    save(colour.convert("1"), "grey-1-bit.png")
    save(translucent.convert("LA"), "grey-alpha.png")
    save(Image.fromarray(drawn(1)[:, :, 0].astype(np.uint16) * 255), "grey-16-bits.png")
    save(colour.quantize(16), "palette.png", bits=4)
    save(colour.quantize(16), "palette-alpha.png", transparency=bytes(range(0, 256, 20)))
    save(colour, "turned-6.png", exif=turned(6))
    save_interlaced_16_bits("interlaced-16-bits.png")

    save(colour, "colour.jpg")
    save(colour, "progressive.jpg", progressive=True, subsampling=0)
    save(colour.convert("L"), "grey.jpg")
    save(Image.frombytes("CMYK", colour.size, drawn(4).tobytes()), "cmyk.jpg")
    for orientation in range(2, 9):
        save(colour, f"turned-{orientation}.jpg", exif=turned(orientation), optimize=True)


if __name__ == "__main__":
    main()
