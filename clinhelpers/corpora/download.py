"""Downloading openly licensed corpora, checked against their checksums."""

import gzip
import zlib
from pathlib import Path

import pooch

from clinhelpers.corpora.record import Record
from clinhelpers.errors import Unavailable
from clinhelpers.paths import PathLike


def fetch(record: Record, data_dir: PathLike | None = None) -> Path:
    """Downloads the files that are missing. A file that is there is never replaced."""
    folder = record.folder(data_dir)
    if not record.downloads and not record.is_present(data_dir):
        raise Unavailable(
            f"{record.name} cannot be downloaded for you ({record.licence}). {record.instructions}"
        )
    pooch.get_logger().setLevel("WARNING")
    for name, download in record.downloads.items():
        if (folder / name).exists():
            continue
        try:
            pooch.retrieve(download.url, f"sha256:{download.sha256}", name, folder, downloader=_download)
        except (OSError, ValueError, EOFError, zlib.error) as error:
            wrong = not isinstance(error, OSError)
            cause = "its checksum is wrong" if wrong else f"the transfer failed with {type(error).__name__}"
            raise Unavailable(
                f"{record.name} could not be downloaded: {cause}. Try again, or save {download.url} as "
                f"{record.name}/{name} in the data folder."
            ) from None
    return folder


def _download(url: str, output: str, registry: object) -> None:
    pooch.HTTPDownloader(progressbar=True, timeout=30)(url, output, registry)
    if url.endswith(".gz"):
        Path(output).write_bytes(gzip.decompress(Path(output).read_bytes()))
