"""Jinja's cache of compiled templates, which by itself fails on a file that is cut short."""

from __future__ import annotations

from pickle import UnpicklingError

from jinja2.bccache import Bucket, FileSystemBytecodeCache

from spawnlab.debug import log


class CompiledTemplates(FileSystemBytecodeCache):
    def load_bytecode(self, bucket: Bucket) -> None:
        try:
            super().load_bytecode(bucket)
        except (EOFError, UnpicklingError, ValueError) as error:
            log.debug("a damaged template is compiled anew: %r", error)
            bucket.reset()
