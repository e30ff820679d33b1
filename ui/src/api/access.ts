import { store } from "../store.ts";

const [TOKEN, PROJECT] = ["loadout-token", "loadout-project"];

/** The daemon writes the token into the page that a one-time link opens. It stays out of the address and its history. */
function takeToken(): string | null {
  const meta = document.querySelector<HTMLMetaElement>(`meta[name="${TOKEN}"]`);
  meta?.remove();
  if (meta?.content) {
    // Each tab keeps its own, and a new tab gets the latest. A cookie would go to every port of this machine.
    for (const storage of [sessionStorage, localStorage]) storage.setItem(TOKEN, meta.content);
    sessionStorage.removeItem(PROJECT);
  }
  if (location.search) history.replaceState(null, "", `/${location.hash}`);
  return sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);
}

export const token = takeToken();

/** `locked` is for want of a token that the daemon knows. */
export const connection = store<"open" | "lost" | "locked">(token === null ? "locked" : "open");

/** The folder that every request is about. Without one it is the folder in which `loadout ui` ran. */
export const project = store(sessionStorage.getItem(PROJECT) ?? undefined, (folder) =>
  folder === undefined ? sessionStorage.removeItem(PROJECT) : sessionStorage.setItem(PROJECT, folder),
);
