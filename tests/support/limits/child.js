// Runs one group of a module's cases, and prints what each threw and what it cost.
// Usage: node child.js MODULE EXPORT [CASE SIZE]

const memories = new Set();
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...args) => {
  const made = await instantiate(...args);
  for (const each of Object.values((made.instance ?? made).exports)) {
    if (each instanceof WebAssembly.Memory) memories.add(each);
  }
  return made;
};
const wasmBytes = () => [...memories].reduce((sum, { buffer }) => sum + buffer.byteLength, 0);

const [module, group, only, size] = process.argv.slice(2);
const cases = (await import(module))[group];
const outcomes = {};
for (const name of only ? [only] : Object.keys(cases)) {
  const action = await cases[name](Number(size));
  const [before, start] = [wasmBytes(), process.cpuUsage()];
  const outcome = (outcomes[name] = {});
  try {
    await action();
  } catch (error) {
    outcome.refusal = `${error.code ?? error.name}: ${error.message}`;
  }
  const { user, system } = process.cpuUsage(start);
  outcome.cpuMs = (user + system) / 1000;
  outcome.grownBytes = wasmBytes() - before;
  outcome.peakProcessBytes = process.resourceUsage().maxRSS * 1024;
}
console.log(JSON.stringify(outcomes));
