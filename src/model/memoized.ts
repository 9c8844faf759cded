/** Makes a function work out its result only once for each object, which must not change afterwards. */
export function memoized<Key extends object, Value extends object>(compute: (key: Key) => Value) {
  const results = new WeakMap<Key, Value>();
  return (key: Key): Value => {
    const result = results.get(key) ?? compute(key);
    results.set(key, result);
    return result;
  };
}
