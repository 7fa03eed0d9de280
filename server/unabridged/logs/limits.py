"""How much a log may ask of us. docs/formats.md states the same figures."""

MB = 1 << 20

RECORD_BYTES = 128 * MB  # One line of JSON Lines.
DOCUMENT_BYTES = 512 * MB  # A file that can only be read whole, before and after unzipping.
DECOMPRESSED_BYTES = 1024 * MB  # All the zstd frames of one file.
NESTING = 200  # Levels of JSON in a tool's arguments or result.
STRANGE_RECORDS = 50  # A file that opens with this many records of no known format is not a log.
