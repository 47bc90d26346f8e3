"""An application served from the test's own process, so that the test can reach into it."""

import socket
import threading
from contextlib import closing, contextmanager

import uvicorn


@contextmanager
def serving_here(app):
    """Yields the address, on loopback."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with closing(socket.create_server(("127.0.0.1", 0))) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            app.state.events.close()
            server.should_exit = True
            thread.join()
