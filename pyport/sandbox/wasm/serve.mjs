// One job: restore Python, give up every permission, prove it on the canary, and only then let the guest serve.

import process from "node:process";
import { load } from "./runtime.mjs";

const PERMISSIONS = ["read", "write", "net", "env", "sys", "run", "ffi", "import"];
const SIGPROF = 27;
const [EPERM, EFBIG] = [63, 22]; // as Emscripten numbers them

const home = Deno.cwd();
const loading = load(home, { _loadSnapshot: Deno.readFileSync(`${home}/snapshot.bin`) });
const order = JSON.parse(readLine());
const pyodide = await loading;
const { FS } = pyodide;

for (const name of PERMISSIONS) Deno.permissions.revokeSync({ name });
for (const name of ["Worker", "caches", "localStorage", "sessionStorage"]) delete globalThis[name]; // they need none
const breach = breachOf(order.canary);
if (breach) {
  write(new TextEncoder().encode(JSON.stringify(breach) + "\n"));
  Deno.exit(1);
}

FS.mkdirTree("/guest");
for (const [name, source] of Object.entries(order.guest)) FS.writeFile(`/guest/${name}`, source);
openChannel("/dev/pyport");
limitScratch();
pyodide._module.SOCKFS.createSocket = () => {
  throw new FS.ErrnoError(EPERM);
};
pyodide.setStdin({ read: () => 0 });
pyodide.setStdout({ write: (bytes) => bytes.length });
pyodide.setStderr({ write: (bytes) => bytes.length });
const main = pyodide.runPython(`
import importlib, sys
guest = sys.modules["_guest"] = type(sys)("_guest")
guest.__path__ = ["/guest"]
importlib.import_module("_guest.wasm").main
`);
main("/dev/pyport", cpuSeconds, alarm());
Deno.exit(0);

// pyport sends nothing more until it has heard "ready", so this cannot read past the line.
function readLine() {
  const [chunk, decoder] = [new Uint8Array(2 ** 16), new TextDecoder()];
  let line = "";
  while (!line.endsWith("\n")) {
    line += decoder.decode(chunk.subarray(0, Deno.stdin.readSync(chunk) ?? Deno.exit(0)), { stream: true });
  }
  return line;
}

function write(bytes) {
  for (let sent = 0; sent < bytes.length; ) sent += Deno.stdout.writeSync(bytes.subarray(sent));
  return bytes.length;
}

function breachOf(canary) {
  const attempts = {
    "read a file": () => Deno.readFileSync(canary),
    "write a file": () => Deno.writeFileSync(canary, new Uint8Array()),
    "read the sandbox's folder": () => Deno.statSync(home),
    "read the environment": () => Deno.env.toObject(),
  };
  for (const [what, attempt] of Object.entries(attempts)) {
    try {
      attempt();
      return what;
    } catch (error) {
      if (!(error instanceof Deno.errors.NotCapable)) return what;
    }
  }
  const kept = PERMISSIONS.find((name) => Deno.permissions.querySync({ name }).state === "granted");
  return kept && `use Deno's permission "${kept}"`;
}

// A device through which the guest reads pyport's requests and writes its replies.
function openChannel(path) {
  const part = (buffer, offset, length) => new Uint8Array(buffer.buffer, buffer.byteOffset + offset, length);
  const device = FS.makedev(99, 0);
  FS.registerDevice(device, {
    open: (stream) => (stream.seekable = false),
    read: (_, ...where) => Deno.stdin.readSync(part(...where.slice(0, 3))) ?? 0,
    write: (_, ...where) => write(part(...where.slice(0, 3))),
  });
  FS.mkdev(path, device);
}

// The same limits as on a real scratch folder. They are a courtesy: pyport watches this process's memory from outside.
function limitScratch() {
  const { dir, file } = FS.filesystems.MEMFS.ops_table;
  let unmeasured = 0;
  const measure = (node, total) => {
    total.files += 1;
    total.bytes += node.usedBytes ?? 0;
    if (FS.isDir(node.mode)) for (const child of Object.values(node.contents)) measure(child, total);
    return total;
  };
  const guard = (operations, name, growth) => {
    const original = operations[name];
    operations[name] = (...given) => {
      const [added, size] = growth(...given);
      if (size > order.fileBytes) throw new FS.ErrnoError(EFBIG);
      if ((unmeasured += added) > 2 ** 22) {
        const { files, bytes } = measure(FS.lookupPath("/scratch").node, { files: -1, bytes: 0 });
        if (files > order.scratchFiles || bytes > order.scratchBytes) Deno.exit(order.overfullStatus);
        unmeasured = 0;
      }
      return original(...given);
    };
  };
  guard(file.stream, "write", (_stream, _buffer, _offset, length, position) => [length, position + length]);
  guard(file.node, "setattr", (_node, { size = 0 }) => [size, size]);
  guard(dir.node, "mknod", () => [2 ** 16, 0]);
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

// Python looks into its "interrupt buffer" every few instructions. This one looks at the clock instead, and so stands
// in for setitimer. The function that is returned sets it; 0 turns it off.
function alarm() {
  let [deadline, nextLook, glances] = [Infinity, 0, 0];
  pyodide.setInterruptBuffer({
    get 0() {
      if (++glances % 16 || performance.now() < nextLook) return 0;
      nextLook = performance.now() + 10;
      const used = cpuSeconds();
      if (used > order.seconds) Deno.exit(1); // pyport would have ended this by now, so it is gone
      if (used < deadline) return 0;
      deadline = Infinity;
      return SIGPROF;
    },
    set 0(_) {},
  });
  return (seconds) => void (deadline = seconds ? cpuSeconds() + seconds : Infinity);
}
