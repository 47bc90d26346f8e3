"""The app ships all that its worker imports."""

import ast
import re
import subprocess
import sys

from app.packages import PINS
from app.runtime import NOT_ON_A_PHONE, ROOT

PROGRAM = """
import sys
before = set(sys.modules)
import vision_scorer.reports.service
import vision_scorer.worker.routes, vision_scorer.worker.camera
import vision_scorer.club.service, vision_scorer.photo
print(*set(sys.modules) - before)
"""


def test_the_worker_imports_only_pinned_libraries_and_bundled_modules():
    modules = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=ROOT, text=True).split()
    packages = {name.partition(".")[0] for name in modules if not name.startswith("_")}
    assert packages - sys.stdlib_module_names - PINS["pip"].keys() == {"vision_scorer", "cv2"}
    assert [name for name in modules if NOT_ON_A_PHONE.match(f"{name.replace('.', '/')}/")] == []


def test_the_apps_cv2_has_every_function_that_watching_calls():
    folders = (ROOT / "vision_scorer" / name for name in ("tracking", "live", "practice"))
    sources = "".join(path.read_text() for folder in folders for path in folder.glob("*.py"))
    module = ast.parse((ROOT / "app" / "python" / "cv2.py").read_text())
    defined = {getattr(node, "name", None) for node in module.body}
    assigned = (each for node in module.body if isinstance(node, ast.Assign) for each in ast.walk(node))
    defined |= {each.id for each in assigned if isinstance(each, ast.Name)}
    called = set(re.findall(r"\bcv2\.(\w+)\(", sources))
    assert called and called - defined == set()
