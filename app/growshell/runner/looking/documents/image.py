"""An image: its size, format and EXIF fields."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from PIL import ExifTags, Image, ImageOps, ImageSequence

from growshell.runner.looking.description import Description, Focus, shortened, within

Image.MAX_IMAGE_PIXELS = None  # the sandbox has its own limit on memory
_FIELDS = ("DateTimeOriginal", "DateTime", "OffsetTimeOriginal", "Make", "Model", "Orientation", "ImageDescription")


def describe(file: Path, focus: Focus) -> Description:
    with Image.open(file) as image:
        shape = f"a {image.format} image of {image.width} x {image.height} pixels, {image.mode}"
        if getattr(image, "is_animated", False):
            shape += ", with several frames"
        fields = _exif_fields(image)
    shape += f", with the EXIF fields {', '.join(fields)}" if fields else ", with no EXIF date"
    lines = [shortened(f"{name}: {value}", 240) for name, value in fields.items()]
    return Description(shape, "\n".join(within(lines, focus.characters)))


def contents(file: Path) -> Iterator[str]:
    """The pixels as they are seen. Of the metadata, only whether it gives away a place."""
    with Image.open(file) as image:
        yield f"{image.format} image" + (" with a GPS position" if "GPSInfo" in _exif_fields(image) else "")
        for frame in ImageSequence.Iterator(image):
            upright = ImageOps.exif_transpose(frame)
            is_deep = upright.mode.startswith(("I", "F"))  # RGBA would clip these
            pixels = (upright if is_deep else upright.convert("RGBA")).tobytes()
            yield f"{upright.width} x {upright.height} pixels, {hashlib.sha256(pixels).hexdigest()[:16]}"


def _exif_fields(image: Image.Image) -> dict[str, str]:
    """Each value says which directory holds it, if `getexif()` itself does not."""
    if image.format == "PNG" and "exif" not in image.info:
        return {}  # to search further, Pillow would decode all the pixels
    exif = image.getexif()
    inner = exif.get_ifd(ExifTags.IFD.Exif)
    fields = {}
    for name in _FIELDS:
        tag = ExifTags.Base[name].value
        if tag in inner:
            fields[name] = f"{inner[tag]!r} (tag {tag} in the Exif IFD, 0x8769)"
        elif tag in exif:
            fields[name] = f"{exif[tag]!r} (tag {tag})"
    if position := exif.get_ifd(ExifTags.IFD.GPSInfo):
        fields["GPSInfo"] = ", ".join(f"{ExifTags.GPSTAGS.get(tag, tag)} {value}" for tag, value in position.items())
    return fields
