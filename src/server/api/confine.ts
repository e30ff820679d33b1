import { allows, type Grant } from "../../system/grant.ts";
import { RunError } from "../../system/run-errors.ts";

/** By the names in a request's body, each with what it would give. */
const FOR_ADMINS = {
  allow: "it widens the hub's permissions",
  tasks: "a list of tasks is shared with other tokens' runs",
  inject_failure: "it is for testing the hub",
};

/**
 * Throws for what only an admin may ask of a run. The rest is seen to by the run itself, once it is given the grant:
 * it resumes only the token's own runs, has a memory of its own, and reads no file that a rule does not allow.
 */
export function refuseBeyondGrant(grant: Grant, body: object): void {
  if (allows(grant, "admin")) return;
  for (const [key, why] of Object.entries(FOR_ADMINS)) {
    const value = (body as Record<string, unknown>)[key];
    if (value !== undefined && !(Array.isArray(value) && value.length === 0))
      throw new RunError("PermissionDeniedError", `${key} needs a token with the admin scope, since ${why}`);
  }
}
