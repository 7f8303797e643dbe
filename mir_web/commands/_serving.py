"""What `serve` and `demo` share."""

import click

from mir_web.commands._output import say

port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


def serve_until_interrupted(port: int) -> None:
    from mir_web.supervisor import LOOPBACK, serve

    serve(port, when_ready=lambda: say(f"MIR is at http://{LOOPBACK}:{port}/. Press Ctrl+C to stop it."))
