import { MCPError, Skill } from "loadout/skill";

export default class Crawl extends Skill<{ url: string }> {
  async execute({ url }: { url: string }) {
    try {
      return { html: await this.inBrowser(url), by: "browser" };
    } catch (error) {
      if (!(error instanceof MCPError)) throw error;
      this.logger.warn("fetching the page without its scripts:", error.message);
      const response = await fetch(url);
      if (!response.ok) throw new Error(`${url} answered ${response.status}`, { cause: error });
      return { html: await response.text(), by: "fetch" };
    }
  }

  async inBrowser(url: string): Promise<string> {
    const browser = this.getMcpClient("browser");
    await browser.call("browser_navigate", { url });
    const { text } = await browser.call("browser_evaluate", { function: "() => document.documentElement.outerHTML" });
    // Playwright answers in Markdown, with the value as one line of JSON.
    const [, value] = /^### Result\n(.*)/m.exec(text) ?? [];
    if (!value) throw new MCPError("the browser gave no result");
    return JSON.parse(value);
  }
}
