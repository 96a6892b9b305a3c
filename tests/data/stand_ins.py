"""Stand-ins for the published files: generated NORB matrices and faces, and a loopback mirror."""

import gzip
import struct
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from scipy.io import savemat
from scipy.ndimage import gaussian_filter

from rbmcore.data import sources


def norb_matrix(array):
    magic = {"uint8": 0x1E3D4C55, "int32": 0x1E3D4C54}[array.dtype.name]
    sizes = [*array.shape, 1, 1][: max(3, array.ndim)]
    return struct.pack(f"<{2 + len(sizes)}i", magic, array.ndim, *sizes) + array.tobytes()


def toy_pairs(n_rows, seed):
    """Noisy, unevenly lit stereo pairs in which the class is the height of a dark bar."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows, dtype=np.int32) % 5
    images = rng.integers(0, 30, (n_rows, 2, 96, 96)) + rng.integers(150, 180, (n_rows, 1, 1, 1))
    for image, label in zip(images, y, strict=True):
        rows = slice(6 + 18 * label, 18 + 18 * label)
        image[0, rows, 24:66] -= 140
        image[1, rows, 30:72] -= 140
    return images.astype(np.uint8), y


def write_norb(n_train=60, n_test=25):
    """Put the four files into the cache that RBMCORE_DATA names, and return their arrays."""
    arrays = (*toy_pairs(n_train, seed=0), *toy_pairs(n_test, seed=1))
    sources.NORB.directory.mkdir(parents=True)
    for path, array in zip(sources.NORB.paths, arrays, strict=True):
        path.write_bytes(gzip.compress(norb_matrix(array), compresslevel=1))
    return arrays


def lit_patterns(classes=38, each=15, side=32):
    """Like faces: a faint pattern for each class, under lightings that vary far more."""
    rng, y = np.random.default_rng(0), np.arange(classes).repeat(each)
    patterns = 1 + 0.5 * gaussian_filter(rng.normal(size=(classes, side, side)), (0, 1, 1))
    light = gaussian_filter(rng.normal(size=(len(y), side, side)), (0, side / 5, side / 5), mode="wrap")
    light = 100 + 60 * light / light.std()
    return (patterns[y] * light).clip(0, 255).astype(np.uint8), y


def write_yale(path=None):
    """A file of the published form, by default into the cache. It returns the images and their classes."""
    images, y = lit_patterns()
    path = path or sources.YALE_B.paths[0]
    path.parent.mkdir(parents=True, exist_ok=True)
    savemat(path, {"features": images.transpose(2, 1, 0).reshape(-1, len(y)), "Label": y[None] + 1})
    return images, y


@contextmanager
def mirror(folder, tls=None):
    """Serve a cache's files under /good. /gone, /cut, /wrong and /long each fail in their own way.

    /busy fails once for each file. /labelled says that it is gzip-encoded, and /packed really is.
    """
    requested = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested.append(self.path)
            _, manner, name = self.path.split("/", 2)
            if manner == "gone" or not (folder / name).is_file():
                self.send_error(404)
                return
            if manner == "busy" and requested.count(self.path) == 1:
                self.send_error(503)
                return
            content = (folder / name).read_bytes()
            content = {"wrong": content[::-1], "long": content * 2}.get(manner, content)
            content = gzip.compress(content) if manner == "packed" else content
            self.send_response(200)
            if manner in ("labelled", "packed"):
                self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if manner == "cut" else content)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url, server.requested = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}", requested
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
