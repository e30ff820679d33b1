const AT_ONCE = 6;

/** `Promise.all` over a few at a time. After a failure nothing more is started, and what has started is waited for. */
export async function inParallel<T, R>(values: T[], work: (value: T) => Promise<R>, atOnce = AT_ONCE): Promise<R[]> {
  const results: R[] = [];
  const queue = values.entries();
  const failures: unknown[] = [];
  const worker = async () => {
    for (const [index, value] of queue) {
      if (failures.length > 0) return;
      await work(value).then(
        (result) => (results[index] = result),
        (error: unknown) => failures.push(error),
      );
    }
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
  if (failures.length > 0) throw failures[0];
  return results;
}
