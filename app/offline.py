"""The build's last step: make a finished site installable and able to work offline."""

import hashlib
import json
import re
from pathlib import Path

from app.manifest import head_tags, write_manifest
from app.packages import file_sha256

SERVICE_WORKER = "service-worker.js"
VERSION_FILE = "version.json"
VERSION_DIGITS = 8  # short enough to read out, and a clash between two builds is 1 in 4 billion
LICENCES_PAGE = "licences.html"

# Both policies allow no address but the site's own, so no script can send a picture elsewhere.
PAGE_POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'self'"
)
# OpenCV makes its bindings with `new Function`.
WORKER_POLICY = "default-src 'self'; script-src 'self' 'unsafe-eval' 'wasm-unsafe-eval'"

# Listed here because `mimetypes` answers differently from one computer to the next.
MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".mjs": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
    ".webmanifest": "application/manifest+json",
}

_CHARSET_TAG = '<meta charset="utf-8">'
_MODULE_TAG = re.compile(r'\s*<script type="module" src="([^"]+)"></script>')


def media_type(path: Path) -> str:
    return MEDIA_TYPES.get(path.suffix, "application/octet-stream")


def make_offline(site: Path) -> str:
    """Add the manifest and icons to `site`, start its pages through start.js, and list every file in its
    service worker. Returns the version, which depends only on the files' contents."""
    write_manifest(site)
    # This step's own source is counted because it decides what the pages and the service worker become.
    contents = json.dumps([_describe_files(site), file_sha256(Path(__file__)), head_tags(site)])
    version = hashlib.sha256(contents.encode()).hexdigest()[:VERSION_DIGITS]
    for page in site.glob("*.html"):
        _write(page, _prepared_page(page.read_text(encoding="utf-8"), head_tags(site), version))

    files = _describe_files(site)
    del files[SERVICE_WORKER]
    build = json.dumps({"version": version, "policy": WORKER_POLICY, "files": files})
    worker = site / SERVICE_WORKER
    _write(worker, f"const BUILD = {build};\n\n{worker.read_text(encoding='utf-8')}")
    _write(site / VERSION_FILE, json.dumps({"version": version, "paths": list(files)}))
    return version


def _write(path: Path, text: str) -> None:
    path.write_bytes(text.encode())


def _describe_files(site: Path) -> dict[str, dict[str, object]]:
    """Each file by its address in the site. Hidden files are left out, as many hosts do not serve them."""
    paths = {path.relative_to(site).as_posix(): path for path in site.rglob("*") if path.is_file()}
    return {
        name: {
            "sha256": file_sha256(path),
            "bytes": path.stat().st_size,
            "type": media_type(path),
            "isPage": name != LICENCES_PAGE and not name.startswith(("runtime/", "icons/")),
        }
        for name, path in sorted(paths.items())
        if "/." not in f"/{name}"
    }


def _prepared_page(html: str, tags: list[str], version: str) -> str:
    """`html` with the policy and `tags` in its head, and its modules and styles left for start.js to load."""
    if _CHARSET_TAG not in html:
        raise ValueError(f"A page has no {_CHARSET_TAG}, which its security policy must follow.")
    policy = f'<meta http-equiv="Content-Security-Policy" content="{PAGE_POLICY}">'
    html = html.replace(_CHARSET_TAG, "\n    ".join([_CHARSET_TAG, policy, *tags]), 1)
    modules = " ".join(_MODULE_TAG.findall(html))
    if not modules:
        return html
    start = (
        '  <link rel="stylesheet" href="web/offline.css">\n'
        f'    <script defer src="start.js?version={version}" data-version="{version}" '
        f'data-modules="{modules}"></script>\n  </head>'
    )
    html = _MODULE_TAG.sub("", html).replace("</head>", start)
    html = html.replace('rel="stylesheet" href=', 'rel="stylesheet" data-href=')
    return html.replace("</body>", '  <p id="starting" class="empty">Loading…</p>\n  </body>')
