"""A file server like NLM's: listings, ranges, and an HTML page with status 200 for a missing file."""

import hashlib
import re

from tests.stand_in.serving import LoopbackServer


class FileServer(LoopbackServer):
    def __init__(self):
        self.files = {}
        self.log = []
        self.cut_next = {}  # path -> the bytes to send before hanging up
        self.ranges = True
        self.soft_404 = True

    def publish(self, path, content):
        self.files[path] = content
        name = path.rpartition("/")[2]
        self.files[f"{path}.md5"] = f"MD5({name})= {hashlib.md5(content).hexdigest()}\n".encode()

    def answer(self, handler):
        path = handler.path.lstrip("/")
        self.log.append((path, handler.headers.get("Range")))
        if path not in self.files:
            names = [each.removeprefix(path) for each in self.files if each.startswith(path)]
            links = "".join(f'<a href="{name}">{name}</a>\n' for name in reversed(names))
            status = 200 if path.endswith("/") or self.soft_404 else 404
            handler.reply(status, f"<html>{links}</html>".encode(), headers={"Content-Type": "text/html"})
            return
        content = self.files[path]
        headers = {"ETag": f'"{hashlib.md5(content).hexdigest()}"'}
        wanted = re.fullmatch(r"bytes=(\d+)-", handler.headers.get("Range", ""))
        cut_at = self.cut_next.pop(path, None)
        if not (self.ranges and wanted and handler.headers.get("If-Range") in (None, headers["ETag"])):
            handler.reply(200, content, headers=headers, cut_at=cut_at)
        elif (start := int(wanted[1])) >= len(content):
            handler.reply(416, b"")
        else:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
            handler.reply(206, content[start:], headers=headers, cut_at=cut_at)
