import { reasonOf } from "../../sdk/errors.js";
import { findGramine } from "../../sdk/host/gramine.js";

/** `describe` where Gramine is installed. */
export function gramineSuite(what: string): jest.Describe {
  try {
    findGramine("gramine");
    return describe;
  } catch (error) {
    process.stderr.write(`\n*** SKIPPED: ${what} did not run. ${reasonOf(error)} ***\n\n`);
    return describe.skip;
  }
}
