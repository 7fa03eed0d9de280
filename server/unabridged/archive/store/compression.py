"""zstd, for the archive's blocks and pages."""

from unabridged.archive.store.connection import DAMAGE_ADVICE
from unabridged.errors import ArchiveError
from unabridged.zstd import zstd

# The checksum makes a flipped bit an error, where it could otherwise be wrong text.
# The window spans a block, since logs repeat whole files.
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.window_log: 22,
    zstd.CompressionParameter.checksum_flag: 1,
}


def compress(data: bytes) -> bytes:
    return zstd.compress(data, options=_OPTIONS)


def decompress(data: bytes) -> bytes:
    try:
        return zstd.decompress(data)
    except zstd.ZstdError as error:
        raise damaged(f"a block does not decompress: {error}") from error


def damaged(cause: str) -> ArchiveError:
    return ArchiveError(f"The archive is damaged ({cause}). {DAMAGE_ADVICE}")
