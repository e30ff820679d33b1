import { flag, listOf, number, object, oneOf, text, tool } from "./schema.mjs";

const project = { project: text("The project's key, as in TEAM/NAME") };
const ticket = { ...project, ticket: number("The ticket's number within its project") };
const change = { ...project, change: number("The change request's number within its project") };
const paged = {
  "limit?": number("How many to return, from 1 to 100. The default is 30."),
  "cursor?": text("The cursor that came with the previous page"),
};
const details = {
  "body?": text("The description, in Markdown"),
  "labels?": listOf("The names of existing labels"),
  "assignees?": listOf("The user names of those who work on it"),
  "milestone?": text("The title of an open milestone"),
};

export const instructions = "The team's tickets, change requests, builds and releases.";

export const tools = [
  tool("search_tickets", "Find tickets by words and filters, the best match first.", {
    query: text("Words to look for, with filters such as label:bug, assignee:NAME or updated:>2025-01-01"),
    "state?": oneOf("The default is open", "open", "closed", "any"),
    "order?": oneOf("What to sort by instead of the match", "created", "updated", "comments", "priority"),
    ...paged,
  }),
  tool("get_ticket", "Read one ticket, with its labels, links and latest comments.", ticket),
  tool("create_ticket", "Open a ticket. Search first, to avoid a duplicate.", {
    ...project,
    title: text("One line that says what is wrong or wanted"),
    ...details,
  }),
  tool("update_ticket", "Change a ticket. Lists replace the old ones, and whatever is left out stays.", {
    ...ticket,
    "title?": text("The new title"),
    "state?": oneOf("Close or reopen it", "open", "done", "declined", "duplicate"),
    ...details,
  }),
  tool("add_comment", "Comment on a ticket, which notifies those who follow it.", {
    ...ticket,
    body: text("The comment, in Markdown"),
  }),
  tool("link_tickets", "Record how one ticket relates to another.", {
    ...ticket,
    other: text("The other ticket, as NUMBER or TEAM/NAME#NUMBER"),
    relation: oneOf("What this ticket is to the other", "blocks", "duplicates", "part_of", "related"),
  }),
  tool("list_changes", "List a project's change requests, the latest first.", {
    ...project,
    "state?": oneOf("The default is open", "open", "merged", "closed", "any"),
    "author?": text("Only those of this user"),
    "base?": text("Only those that go into this branch"),
    ...paged,
  }),
  tool("get_diff", "Read a change request's diff in the unified format.", {
    ...change,
    "paths?": listOf("Only files that match these patterns"),
    "context?": number("Unchanged lines to show around each change"),
  }),
  tool("open_change", "Ask for one branch to be merged into another.", {
    ...project,
    title: text("One line that says what it changes"),
    head: text("The branch with the commits"),
    base: text("The branch to merge them into"),
    "draft?": flag("Mark it as not ready for review"),
    ...details,
  }),
  tool("review_change", "Submit a review of a change request, with comments on single lines.", {
    ...change,
    verdict: oneOf("The outcome", "approve", "comment", "request_changes"),
    "body?": text("The summary, in Markdown"),
    "comments?": listOf(
      "Comments on lines of the diff",
      object({ path: text("The file"), line: number("The line in the new version"), body: text("In Markdown") }),
    ),
  }),
  tool("merge_change", "Merge a change request whose checks have passed and that has been approved.", {
    ...change,
    "method?": oneOf("The default is the project's", "merge", "squash", "rebase"),
    "expected_head?": text("Refuse if the branch is no longer at this commit"),
  }),
  tool("list_builds", "List a project's builds, with the state and duration of each job.", {
    ...project,
    "branch?": text("Only builds of this branch"),
    "state?": oneOf("Only builds in this state", "queued", "running", "passed", "failed", "cancelled"),
    ...paged,
  }),
  tool("get_build_log", "Read the end of one job's log.", {
    ...project,
    job: number("The job's id, from list_builds"),
    "lines?": number("How many lines to return. The default is 200."),
  }),
  tool("rerun_build", "Run a finished build again, on the same commit.", {
    ...project,
    build: number("The build's id"),
    "failed_only?": flag("Run only the jobs that failed"),
  }),
  tool("list_milestones", "List a project's milestones, with their dates and progress.", { ...project, ...paged }),
  tool("create_release", "Tag a commit and publish release notes for it.", {
    ...project,
    tag: text("The new tag, such as v1.4.0"),
    notes: text("The release notes, in Markdown"),
    "commit?": text("The default is the head of the main branch"),
    "prerelease?": flag("Mark it as not ready for production"),
  }),
];
