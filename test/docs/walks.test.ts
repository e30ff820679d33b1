import { expect, test } from "vitest";
import { describeWith } from "../support/programs.ts";
import { examplesOf, NOT_RUN, stepsOf } from "./not-run.ts";
import { blocksOf, PAGES } from "./pages.ts";
import { Reader } from "./reader.ts";
import { hubs } from "./walks/hubs.ts";
import { items } from "./walks/items.ts";
import { models } from "./walks/models.ts";
import { readme } from "./walks/readme.ts";
import { runtime } from "./walks/runtime.ts";
import { servers } from "./walks/servers.ts";
import { serving } from "./walks/serving.ts";

const WALKS = { "README.md": readme, ...items, ...hubs, ...servers, ...models, ...runtime, ...serving };

test("each page with an example has a walk, and each reason for not running one is still needed", () => {
  expect(Object.keys(WALKS).sort()).toEqual(PAGES.filter((page) => examplesOf(page).length > 0).sort());
  const isThere = (page: string, start: string) =>
    blocksOf(page).some((block) => stepsOf(block).some((step) => step.startsWith(start)));
  expect(NOT_RUN.filter(([page, start]) => !isThere(page, start))).toEqual([]);
});

describeWith(["bash", "curl", "git", "openssl", "python3", "redis-server"], "a new user follows", () => {
  test.each(Object.entries(WALKS))("%s", async (page, walk) => {
    expect(await Reader.follow(page, walk), "run these in the walk, or give a reason in not-run.ts").toEqual([]);
  });
});
