"""Where a program is installed, and which of the system's files it may read."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from growshell.errors import Declined

PACKAGES = {
    **{name: name for name in ("git", "pandoc", "ffmpeg", "qpdf", "jq", "sqlite3")},
    **dict.fromkeys(("soffice", "libreoffice"), "libreoffice"),
    **dict.fromkeys(("pdftotext", "pdftoppm"), "poppler-utils"),
    **dict.fromkeys(("magick", "convert"), "imagemagick"),
    "ffprobe": "ffmpeg",
    "pdflatex": "texlive",
    "gs": "ghostscript",
    "dot": "graphviz",
    "tesseract": "tesseract-ocr",
    "exiftool": "libimage-exiftool-perl",
}
"""Well-known programs, with Debian's package for each."""
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

_SOFTWARE = (
    *("/bin", "/sbin", "/lib", "/lib64", "/opt", "/nix/store", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64"),
    *("/usr/libexec", "/usr/share", "/usr/local/bin", "/usr/local/lib", "/usr/local/libexec", "/usr/local/share"),
)
_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "share", "fonts", "etc/fonts", "etc/gitconfig")
_SETTINGS = (
    *("/etc/gitconfig", "/etc/ImageMagick-6", "/etc/ImageMagick-7", "/etc/ghostscript", "/var/lib/ghostscript"),
    *("/etc/libreoffice", "/var/lib/libreoffice", "/var/spool/libreoffice"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/timezone", "/etc/mime.types", "/etc/papersize", "/etc/fonts"),
    *("/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/texmf", "/var/lib/texmf", "/var/cache/fontconfig"),
    *("/etc/ssl/openssl.cnf", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/dev/urandom", "/dev/zero"),
)


class MissingProgram(Declined):
    kind = "missing_program"


def locate(name: str) -> str:
    """Empty if it is not installed. The working folder is never searched."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    return shutil.which(name, path=os.pathsep.join(folders)) or ""


def installed_well_known() -> list[str]:
    return [name for name in PACKAGES if locate(name)]


def require(names: Iterable[str]) -> None:
    for name in names:
        if sys.platform != "linux":
            raise MissingProgram(f"This needs the program {name}, and programs can be confined only on Linux.")
        if not locate(name):
            step = (
                f"sudo apt install {PACKAGES[name]}" if name in PACKAGES else f"apt search {name}, to find its package"
            )
            raise MissingProgram(
                f"This needs the program {name}, which is not installed. Install it and ask again. "
                f"On Debian or Ubuntu: {step}"
            )


def software_for(paths: Iterable[str]) -> list[str]:
    """What the programs at `paths` may read and run."""
    found = [*_SOFTWARE, *_SETTINGS]
    for path in filter(None, paths):
        real = Path(path).resolve()
        found.append(str(real))
        prefix = real.parent.parent
        # ~/bin and ~/.local/bin stand beside the user's own files, not beside a program's.
        if real.parent.name == "bin" and not (Path.home() / ".local").is_relative_to(prefix):
            found += [str(prefix / part) for part in _PARTS_OF_A_PREFIX]
    return [path for path in found if os.path.exists(path)]
