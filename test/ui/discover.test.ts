import { expect, test } from "vitest";
import { lockOf, serve, versioned, within, zip } from "../sources/support.ts";
import { hub, json, skill } from "../support/items.ts";
import { describeWith } from "../support/programs.ts";
import { api, appMachine, openApp, until } from "./support.ts";

const MARKET = within("~/market", {
  ".claude-plugin/marketplace.json": json({ name: "team", plugins: [{ name: "kit", source: "./kit" }] }),
  "kit/skills/deploy/SKILL.md": versioned("deploy", "1.0.0", "Ship it.\u200b\u202e"),
  "kit/skills/deploy/run.sh": { text: "#!/bin/sh\necho shipping\n", mode: 0o755 },
  "kit/skills/pdf/SKILL.md": skill("pdf", "Theirs."),
  "kit/skills/charts/SKILL.md": skill("charts"),
});
const DEPLOY = "~/market/kit/skills/deploy";

describeWith(["chromium"], "Discover", () => {
  test("adds from a folder, a marketplace, an archive and a URL after a review, and updates", async () => {
    const m = appMachine({
      ...hub("~/.loadout", "claude-code", { "skills/pdf/SKILL.md": skill("pdf", "Mine.") }),
      ...MARKET,
    });
    const site = await serve({ "/far.zip": await zip({ "far/SKILL.md": skill("far") }) });
    const app = await openApp(m, "discover");
    const { page } = app;
    const dialog = app.role("dialog");
    const open = async (source: string) => {
      await app.role("textbox", "Source").fill(source);
      await page.keyboard.press("Enter");
    };
    const addOne = async (name: string) => {
      await app.click("Add 1 item");
      await app.sees(name, app.role("region", "Added from sources"));
      expect(m.read(`~/.loadout/skills/${name}/SKILL.md`)).toBe(skill(name));
    };
    await app.sees("Nothing has been added yet");
    await open("~/nowhere");
    await app.sees("There is no such file or folder");
    await app.click("Cancel");

    await open("~/market");
    for (const name of [/deploy/, /pdf/]) await app.role("checkbox", name).click();
    await app.click("Review 2 items");
    for (const finding of ["Hidden text", "Script"]) await app.sees(finding, dialog);
    await app.click("Read 2 files");
    await app.sees("Ship it.\\u{200b}\\u{202e}");
    await dialog.getByText(/^Keep both/).click();
    await app.role("button", "Add 2 items").waitFor();
    await app.expectAccessible("dark", "light");
    expect(m.has("~/.loadout/skills/deploy")).toBe(false);

    // What was not reviewed does not come in.
    m.edit(`${DEPLOY}/run.sh`, "shipping", "sinking");
    await app.click("Add 2 items");
    await app.sees("has changed since it was shown");
    await app.sees("echo sinking");
    expect(m.has("~/.loadout/skills/deploy")).toBe(false);
    await app.click("Close", app.role("alert").filter({ hasText: "has changed" }));
    await app.click("Add 2 items");
    await app.sees("Added 2 items to the hub.");
    expect(Object.keys(lockOf(m).items)).toEqual([
      "skill/deploy",
      expect.stringMatching(/^skill\/.+pdf|^skill\/pdf.+/),
    ]);
    expect([m.read("~/.loadout/skills/pdf/SKILL.md"), m.mode("~/.loadout/skills/deploy/run.sh")]).toEqual([
      skill("pdf", "Mine."),
      0o755,
    ]);

    await app.role("searchbox").fill("charts");
    await page.keyboard.press("Enter");
    await app.click("Review charts");
    await addOne("charts");
    const chooser = page.waitForEvent("filechooser");
    await app.click("An archive…");
    await (
      await chooser
    ).setFiles({
      name: "my skills.zip",
      mimeType: "application/zip",
      buffer: await zip({ "near/SKILL.md": skill("near") }),
    });
    await addOne("near");
    await open(`${site.url}/far.zip`);
    await addOne("far");
    await app.expectAccessible();

    m.write({ [`${DEPLOY}/SKILL.md`]: versioned("deploy", "1.1.0", "Ship it twice.") });
    m.write({ "~/.loadout/skills/deploy/SKILL.md": versioned("deploy", "1.0.0", "Ship it my way.") });
    await app.click("Check for updates");
    await app.sees("You and the source changed the same lines (");
    await dialog.getByText("Drop all my edits").click();
    await app.sees("1.0.0 to 1.1.0");
    await app.click("Update 1 item");
    await until(() => expect(m.read("~/.loadout/skills/deploy/SKILL.md")).toContain("Ship it twice."));
    await app.click("Check for updates");
    await app.sees("Everything is up to date");

    await api(m, "POST /api/sources", { source: "builtin", items: ["skill/changelog"], review: "unseen" }, 409);
    await api(m, "POST /api/sources/archives", { name: "../../.profile", base64: "" }, 400);
    const { source } = await api(m, "POST /api/sources/archives", { name: "../../up.zip", base64: "" });
    expect(source).toMatch(/\/loadout\/archives\/\w+\/[^/]+$/);
  });
});
