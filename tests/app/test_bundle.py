"""The app ships all that its worker imports."""

import subprocess
import sys

from app.packages import PINS
from app.runtime import NOT_ON_A_PHONE, ROOT

PROGRAM = """
import sys
before = set(sys.modules)
import vision_scorer.reports.service
import vision_scorer.worker.routes, vision_scorer.club.service, vision_scorer.photo, vision_scorer.worker.camera
print(*set(sys.modules) - before)
"""


def test_the_worker_imports_only_pinned_libraries_and_bundled_modules():
    modules = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=ROOT, text=True).split()
    packages = {name.partition(".")[0] for name in modules if not name.startswith("_")}
    assert packages - sys.stdlib_module_names - PINS["pip"].keys() == {"vision_scorer", "cv2"}
    assert [name for name in modules if NOT_ON_A_PHONE.match(f"{name.replace('.', '/')}/")] == []
