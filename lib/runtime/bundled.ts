// Some of our dependencies are CommonJS. In an ES module bundle, esbuild gives them a `require` that throws "Dynamic
// require of ..." unless there is a global one. They only ask it for Node's own modules. Anywhere else, this does nothing.
function requireBuiltIn(name: string): object {
  const module = process.getBuiltinModule(name);
  if (module) return module;
  throw Object.assign(new Error(`Cannot find module '${name}' in this bundle`), { code: 'MODULE_NOT_FOUND' });
}

if (typeof require === 'function') {
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    require('node:process');
  } catch {
    Object.assign(globalThis, { require: requireBuiltIn });
  }
}

export {};
