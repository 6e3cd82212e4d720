/** Makes slow work run once for each set of arguments. */
export function remember<Args extends (number | string | boolean)[], Result>(
  work: (...args: Args) => Result,
): (...args: Args) => Result {
  const results = new Map<string, Result>();
  return (...args) => {
    const key = args.join();
    const result = results.get(key) ?? work(...args);
    results.set(key, result);
    return result;
  };
}
