"""The files in the app's `runtime/`: Pyodide, the libraries and the scorer, made quick to start.

Python is compiled beforehand, since a browser would otherwise compile every module at every visit.
"""

import gzip
import hashlib
import io
import json
import re
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path

from app.packages import CACHE, PACKAGES, PINS, PINS_FILE, BuildError, run
from vision_scorer.system.files import write_atomically

HERE = Path(__file__).parent
ROOT = HERE.parent
Files = dict[str, bytes]

# Every script is named .js, the one ending that all hosts serve as JavaScript.
COPIED = {
    "pyodide": {
        "pyodide.mjs": "pyodide.js",
        "pyodide.asm.mjs": "pyodide.asm.js",
        "pyodide.asm.wasm": "pyodide.asm.wasm",
    },
    "@tensorflow/tfjs-core": {"dist/tf-core.es2017.min.js": "tf-core.js"},
    "@tensorflow/tfjs-backend-wasm": {
        "dist/tf-backend-wasm.es2017.min.js": "tf-backend-wasm.js",
        "dist/tfjs-backend-wasm-simd.wasm": "tfjs-backend-wasm-simd.wasm",
        "dist/tfjs-backend-wasm.wasm": "tfjs-backend-wasm.wasm",
    },
    "pbf": {"index.js": "pbf.js"},
    "exifr": {"dist/full.esm.mjs": "exifr.js"},
}
# Every other pinned wheel is there from the start: NumPy comes with the vision, and NetworkX in part.
MATCHES_WHEELS = [name for name in PINS["pip"] if name not in ("numpy", "networkx")]
# All of the scorer goes into the app, but for the parts that need a server, a terminal or a video file.
NOT_ON_A_PHONE = re.compile(
    r"vision_scorer/(batch|cameras|channel|cli|desk|draw|media|server|web)/|(.*/)?(__pycache__/|\.)"
)
# Nothing in the app imports these, and they are a third of the download.
UNUSED_LIBRARY = re.compile(
    r".*(\.dist-info/|/tests/|\.(pyi|pxd|h|a|typed)$)|pydantic/(v1/|mypy)|markupsafe/_speedups"
    r"|numpy/(f2py|fft|random|testing|polynomial|_pyinstaller|_core/(include|lib))/"
    r"|numpy/_core/(\w+_tests|_simd)\."
)
# A draw uses one function of NetworkX, whose own __init__ files import all of it. These load that function.
NETWORKX_MODULES = re.compile(
    r"networkx/(exception|convert|algorithms/matching|classes/(graph|coreviews|reportviews)"
    r"|utils/(backends|configs|decorators|misc))\.py"
)
NETWORKX_INITS = {
    "networkx/__init__.py": b"""
from networkx.exception import *
from networkx.utils import _clear_cache, _dispatchable, backends
config = backends._set_configs_from_environment()
from networkx.classes.graph import Graph
from networkx.algorithms.matching import max_weight_matching
""",
    "networkx/utils/__init__.py": b"""
from networkx.utils.misc import *
from networkx.utils.decorators import *
from networkx.utils.backends import *
""",
    "networkx/algorithms/__init__.py": b"",
    "networkx/classes/__init__.py": b"",
}
UNUSED_STANDARD = re.compile(
    r"(unittest|multiprocessing|xml|xmlrpc|_pyrepl|http|wsgiref|dbm|curses)/"
    r"|(pdb|pydoc|doctest|mailbox|imaplib|pickletools|optparse|smtplib|ftplib|_pyio|_pydecimal)\.py"
    r"|encodings/(cp(?!437)|iso|mac_|koi)"
)


def runtime_files() -> Files:
    """Every file of `runtime/`, by its path there. What has not changed comes from the cache."""
    recipe = b"".join(path.read_bytes() for path in (PINS_FILE, Path(__file__), *sorted(HERE.glob("*.?js"))))
    sources = _scorer_sources() | networkx_sources()
    libraries = _cached(recipe, _libraries)
    scorer = _cached(recipe + _bundle(sources), lambda: {"scorer.bin": _bundle(_compiled(sources))})
    return libraries | scorer


def _libraries() -> Files:
    files: Files = {}
    for name, names in COPIED.items():
        files |= {names[path]: content for path, content in PACKAGES[name].files(names.__contains__).items()}
    dimensions = PACKAGES["image-dimensions"].files(lambda path: path.endswith(".js") and path != "cli.js")
    files |= {f"image-dimensions/{path}": content for path, content in dimensions.items()}
    pyodide = PACKAGES["pyodide"].files({"pyodide-lock.json", "python_stdlib.zip"}.__contains__)
    lock = {"info": json.loads(pyodide["pyodide-lock.json"])["info"], "packages": {}}
    standard = _unzipped(pyodide["python_stdlib.zip"])
    standard = {path: content for path, content in standard.items() if not UNUSED_STANDARD.match(path)}
    return (
        files
        | _opencv()
        | {
            "pyodide-lock.json": json.dumps(lock).encode(),
            "python_stdlib.zip": _zipped(_compiled(standard)),
            "libraries.bin": _wheel_bundle(*MATCHES_WHEELS),
            "numpy.bin": _wheel_bundle("numpy"),
        }
    )


def _scorer_sources() -> Files:
    paths = [path for package in ("calibration", "vision_scorer") for path in (ROOT / package).rglob("*")]
    names = {path.relative_to(ROOT).as_posix(): path for path in paths if path.is_file()}
    sources = {name: path.read_bytes() for name, path in names.items() if not NOT_ON_A_PHONE.match(name)}
    return sources | {path.name: path.read_bytes() for path in (HERE / "python").glob("*.py")}


def networkx_sources() -> Files:
    """The part of NetworkX that the draws need. Python imports it only for a draw that does."""
    return PACKAGES["networkx"].files(lambda path: bool(NETWORKX_MODULES.fullmatch(path))) | NETWORKX_INITS


def _wheel_bundle(*names: str) -> bytes:
    files: Files = {}
    for name in names:
        files |= PACKAGES[name].files(lambda path: not UNUSED_LIBRARY.match(path))
    return _bundle(_compiled(files))


def _opencv() -> Files:
    """opencv.js as a module, with its WebAssembly in a file that a browser can compile as it arrives."""
    script = PACKAGES["@techstark/opencv-js"].files("dist/opencv.js".__eq__)["dist/opencv.js"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "opencv.cjs").write_bytes(script)
        run(["node", str(HERE / "extract_opencv.cjs"), str(folder / "opencv.cjs"), "opencv.wasm"], folder)
        wasm = (folder / "opencv.wasm").read_bytes()
    parts = re.search(
        rb"(var cv=\(\(\)=>.*?)function findWasmBinary\(\).*"
        rb"(function getBinarySync.*return moduleRtn}}\)\(\);)",
        script,
        re.DOTALL,
    )
    if parts is None:
        raise BuildError("This version of opencv.js is laid out in a way that the build does not know.")
    return {"opencv.js": parts[1] + parts[2] + b"\nexport default cv;\n", "opencv.wasm": wasm}


def _compiled(files: Files) -> Files:
    """The same files with each module as bytecode, without its docstrings."""
    with tempfile.TemporaryDirectory() as name:
        pyodide, sources = Path(name, "pyodide"), Path(name, "sources")
        write_files(pyodide, PACKAGES["pyodide"].files())
        write_files(sources, files)
        run(["node", str(HERE / "compile.mjs"), str(pyodide), str(sources)], sources)
        paths = (path for path in sources.rglob("*") if path.is_file())
        return {path.relative_to(sources).as_posix(): path.read_bytes() for path in paths}


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _bundle(files: Files) -> bytes:
    """Gzip of a JSON line of [path, size] pairs and then the files, as `runtime.js` reads it."""
    ordered = sorted(files.items())
    index = json.dumps([[path, len(content)] for path, content in ordered]).encode()
    return gzip.compress(b"".join([index, b"\n", *(content for _, content in ordered)]), mtime=0)


def _zipped(files: Files) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _unzipped(content: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {path: archive.read(path) for path in archive.namelist() if not path.endswith("/")}


def _cached(key: bytes, make: Callable[[], Files]) -> Files:
    path = CACHE / f"{hashlib.sha256(key).hexdigest()}.zip"
    if not path.exists():
        content = _zipped(make())
        write_atomically(path, content)
    return _unzipped(path.read_bytes())
