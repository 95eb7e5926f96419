"""The WebAssembly sandbox: Pyodide under Deno, which works alike on every system."""
