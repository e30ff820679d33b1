import { FROM_PAGE } from "./messages.ts";

/**
 * Runs before each document's own scripts. The library lets us neither refuse a navigation nor hear of a new window,
 * so the ways out of the app are closed from within: links, their context menu, `open`, and dropped addresses or files.
 */
export const guardScript = (origin: string) => `(() => {
  const home = ${JSON.stringify(origin)};
  if (window !== top || location.href === "about:blank") return;
  if (location.origin !== home) {
    stop();
    return history.length > 1 ? history.back() : location.replace(home);
  }
  const tell = (message) => window.ipc.postMessage(message);
  const on = (types, listener) => types.split(" ").forEach((type) => addEventListener(type, listener, true));

  const outsideLink = (event) => {
    const link = event.composedPath().find((node) => node.matches?.("a[href], area[href]"));
    const address = link && new URL(link.getAttribute("href"), location.href);
    return address && address.origin !== home ? address.href : undefined;
  };
  on("click auxclick contextmenu", (event) => {
    const address = outsideLink(event);
    if (!address) return;
    event.preventDefault();
    if (event.type !== "contextmenu" && event.button < 2) tell(address);
  });
  window.open = (address) => (tell(new URL(address, location.href).href), null);

  for (const type of ["dragover", "drop"])
    addEventListener(type, (event) => {
      if (event.dataTransfer.types.some((kind) => kind === "Files" || kind === "text/uri-list")) event.preventDefault();
    });

  let toldAt = 0;
  on("pointermove pointerdown keydown wheel scroll resize focus", () => {
    if (Date.now() - toldAt < 500) return;
    toldAt = Date.now();
    tell(${JSON.stringify(FROM_PAGE.busy)});
  });
  addEventListener("DOMContentLoaded", () => tell(${JSON.stringify(FROM_PAGE.loaded)}));
})();`;
