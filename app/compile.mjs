// node compile.mjs PYODIDE_FOLDER SOURCE_FOLDER: replace each .py with a .pyc for Pyodide's own Python.

import { pathToFileURL } from "node:url";

const [runtime, sources] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${runtime}/pyodide.mjs`));
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } }); // so that a build repeats
pyodide.mountNodeFS("/sources", sources);
pyodide.runPython(`
import pathlib, py_compile

for path in sorted(pathlib.Path("/sources").rglob("*.py")):
    name, mode = str(path.relative_to("/sources")), py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(str(path), f"{path}c", name, doraise=True, optimize=2, invalidation_mode=mode)
    path.unlink()
`);
