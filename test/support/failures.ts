/** What the work is rejected with. */
export const failureOf = (work: Promise<unknown>): Promise<any> =>
  work.then(
    (result) => Promise.reject(new Error(`It did not fail, and gave ${JSON.stringify(result)}`)),
    (error) => error,
  );
