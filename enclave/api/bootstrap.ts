// The module loader. Each file of this folder is a module, and each import of one outside core/ waits
// until its value is first used (see scripts/build/api.ts). So a function pays only for what it touches.
const modules = new Map<string, { exports: unknown }>();

natives.load = (name) => {
  let module = modules.get(name);
  if (!module) {
    module = { exports: {} };
    modules.set(name, module);
    try {
      natives.compileModule(name)(natives, module, module.exports, natives.load);
    } catch (error) {
      // A first use with the stack nearly full must not spoil later ones.
      modules.delete(name);
      throw error;
    }
  }
  return module.exports;
};

natives.load("core/main");
