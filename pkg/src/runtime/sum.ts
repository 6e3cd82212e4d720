export function sum<T>(items: T[] | undefined, valueOf: (item: T) => number): number {
  return items?.reduce((total, item) => total + valueOf(item), 0) ?? 0;
}
