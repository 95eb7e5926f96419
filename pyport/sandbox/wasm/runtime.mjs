// Load Pyodide with its libraries, afresh or from the snapshot. Its files are in memory, and none is the user's.

import { pathToFileURL } from "node:url";

// A snapshot holds Python's memory, but not the compiled modules that point into it. Those that NumPy starts with are
// linked before anything else runs, so that they get the same addresses every time.
const RANDOM = "_bounded_integers _common _generator _mt19937 _pcg64 _philox _sfc64 bit_generator mtrand".split(" ");
const CORE = ["_core/_multiarray_umath", "fft/_pocketfft_umath", "linalg/_umath_linalg"];
const LINKED = [...CORE, ...RANDOM.map((name) => `random/${name}`)];
export const SITE = "/lib/python3.14/site-packages";
export const isLinked = (path) => LINKED.some((name) => path === compiled(name));
const compiled = (name) => `${SITE}/numpy/${name}.cpython-314-wasm32-emscripten.so`;

export async function load(home, options) {
  globalThis.require = () => ({}); // or else Pyodide would import a WebSocket package
  const imported = (name) => import(pathToFileURL(`${home}/${name}`).href);
  const [{ loadPyodide }, emscripten] = await Promise.all([imported("pyodide.mjs"), imported("pyodide.asm.mjs")]);
  return await loadPyodide({
    indexURL: home,
    jsglobals: {},
    env: { HOME: "/scratch", TMPDIR: "/scratch", LANG: "C.UTF-8", PYTHONHASHSEED: "0", PYTHONINSPECT: "" },
    _sysExecutable: "/python",
    createPyodideModule: (settings) => emscripten.default(adapted(settings, home, options._loadSnapshot?.length ?? 0)),
    ...options,
  });
}

// Emscripten turns these settings into its module.
function adapted(module, home, snapshotBytes) {
  const { instantiateWasm } = module;
  module.instantiateWasm = (imports, done) => {
    // Deno would refuse os.system("clear") in a way that ends Python. This way it just finds no shell.
    imports.env._emscripten_system = () => 127 << 8;
    return instantiateWasm(imports, done);
  };
  module.onRuntimeInitialized = () => {
    unpack(module.FS, Deno.readFileSync(`${home}/libraries.bin`));
    for (const name of LINKED) module.loadDynamicLibrary(compiled(name), { global: false, nodelete: true }, {});
    if (snapshotBytes > module.HEAP8.length) module.growMemory(snapshotBytes);
  };
  return module;
}

// The first line gives each file's path and size, and their contents follow. They are used in place, without a copy.
function unpack(FS, packed) {
  let at = packed.indexOf(10) + 1;
  const folders = new Set();
  for (const [name, size] of JSON.parse(new TextDecoder().decode(packed.subarray(0, at)))) {
    const path = `${SITE}/${name}`;
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    FS.writeFile(path, packed.subarray(at, (at += size)), { canOwn: true });
  }
}
