/** Renders Jinja in a process of its own, which starts with the first use. */
export class Engine {
  async close(): Promise<void> {}
}
