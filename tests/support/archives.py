"""Makes the folders and archives that students hand in. Content is a dict from path to text or bytes."""

import io
import tarfile
import zipfile
from pathlib import Path


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """As on Windows, no file has a run bit."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), _bytes(content), method)
    return data.getvalue()


def tarred(files, compression="gz"):
    """A content may also be a TarInfo, for a link or a special file."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                content.name = name
                archive.addfile(content)
            else:
                info = tarfile.TarInfo(name)
                info.size = len(_bytes(content))
                archive.addfile(info, io.BytesIO(_bytes(content)))
    return data.getvalue()


def tar_link(target, kind=tarfile.SYMTYPE):
    info = tarfile.TarInfo()
    info.type, info.linkname = kind, str(target)
    return info


def write(files, folder="."):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_bytes(content))
    return Path(folder)


def files_in(folder):
    """Each file's bytes, by its path from `folder`."""
    paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
