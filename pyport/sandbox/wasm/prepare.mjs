// Run once, by `pyport install-wasm`: make the snapshot, then try the packages that are named, and compile them.

import { isLinked, load, SITE } from "./runtime.mjs";

const [home, modules] = [Deno.cwd(), Deno.args];
const pyodide = await load(home, { _makeSnapshot: true });

pyodide.runPython(`
import sys
sys.dont_write_bytecode = True
import __future__, ast, binascii, copy, csv, dataclasses, inspect, json, pathlib, random, signal, threading, typing
import numpy, numpy.linalg, numpy.matlib, numpy.random
`);
const loaded = Object.keys(pyodide._module.LDSO.loadedLibsByName);
const unlinked = loaded.filter((name) => name.endsWith(".so") && !isLinked(name));
if (unlinked.length) throw new Error(`A snapshot cannot hold ${unlinked}`);
for (const name in pyodide.loadedPackages) delete pyodide.loadedPackages[name]; // nor can it hold this list
Deno.writeFileSync(`${home}/snapshot.bin`, pyodide.makeMemorySnapshot());

// Compiling is most of what an import costs here, so it is done now for all that these modules load.
pyodide.runPython(`
import importlib, importlib.util, py_compile, zipfile
before = set(sys.modules)
for name in ${JSON.stringify(modules)}:
    importlib.import_module(name)
with zipfile.ZipFile("/compiled.zip", "w") as archive:
    for name in sorted(set(sys.modules) - before):
        file = getattr(sys.modules[name], "__file__", None) or ""
        if file.startswith("${SITE}/") and file.endswith(".py"):
            compiled = py_compile.compile(file, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
            archive.write(compiled, compiled.removeprefix("${SITE}/"))
`);
Deno.writeFileSync(`${home}/compiled.zip`, pyodide.FS.readFile("/compiled.zip"));
