"""Undoing zstd and zip."""

import io
from collections.abc import Iterator

from unabridged.errors import BadInputError, NotALogError
from unabridged.logs import limits
from unabridged.zstd import zstd

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ZIP_MAGIC = b"PK\x03\x04"
_EXPORT_MEMBER = "conversations.json"


class Frames:
    """Decompresses a run of zstd frames. A torn last frame gives what it has."""

    def __init__(self, offset: int, position: int) -> None:
        self._frame = zstd.ZstdDecompressor()
        self._offset = offset  # In the file's own bytes.
        self._position = position  # In the decompressed bytes.
        self._starts = [(offset, position)]

    def expand(self, data: bytes) -> Iterator[bytes]:
        # Each frame's end copies the unused input, and a log may hold a frame per record.
        for cut in range(0, len(data), 1 << 16):
            yield from self._expand(data[cut : cut + (1 << 16)])

    def _expand(self, data: bytes) -> Iterator[bytes]:
        self._offset += len(data)
        while data or not self._frame.needs_input:
            try:
                piece = self._frame.decompress(data, 4 * limits.MB)
            except zstd.ZstdError as error:
                raise BadInputError(
                    f"the zstd frame at byte {self._starts[-1][0]} is damaged ({error}). "
                    "Recover what you can with `zstd -dc`, and import that."
                ) from None
            self._position += len(piece)
            if self._position > limits.DECOMPRESSED_BYTES:
                raise BadInputError(
                    f"it decompresses to more than {limits.DECOMPRESSED_BYTES // limits.MB} MB. "
                    "Decompress it yourself, and import that."
                )
            data = b""
            if self._frame.eof:
                data, self._frame = self._frame.unused_data, zstd.ZstdDecompressor()
                self._starts.append((self._offset - len(data), self._position))
            yield piece

    def start_before(self, position: int) -> tuple[int, int]:
        """The offset and position of the frame from which `position` can be reached again."""
        passed = sum(start <= position for _, start in self._starts)
        del self._starts[: max(passed - 1, 0)]
        return self._starts[0]


def unzip(data: bytes) -> bytes:
    """The conversations of an account export."""
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                if member.filename.rpartition("/")[2] == _EXPORT_MEMBER:
                    check_document_size(member.file_size)
                    with archive.open(member) as file:
                        return file.read(member.file_size)  # Never inflates more than was declared.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise BadInputError(f"the zip file cannot be read ({error}). Download it again, or unzip it.") from None
    raise NotALogError(f"the zip file holds no {_EXPORT_MEMBER}. Unzip it and import the logs inside.")


def check_document_size(size: int) -> None:
    if size > limits.DOCUMENT_BYTES:
        raise BadInputError(
            f"a file that must be read whole may hold {limits.DOCUMENT_BYTES // limits.MB} MB at most. "
            "Split it, or convert it to JSON Lines (`jq -c '.[]'`)."
        )
