/** Test files share a process and its modules, so an `afterAll` in a support file would run for the first one alone. */
export const AT_FILE_END: (() => Promise<unknown>)[] = [];
