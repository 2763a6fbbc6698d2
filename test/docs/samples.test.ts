import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { typeErrorsIn } from "../support/type-check.js";
import { faultOf, kindOf } from "./marks.js";
import { PAGES, parsePage, type Page } from "./pages.js";
import { Sitting } from "./sitting.js";

const PAGE_TIMEOUT_MS = 300_000;
const MISSING_TOOLS = ["curl", "jq", "openssl"].filter((tool) => spawnSync(tool, ["--help"]).error);

const faultsOf = ({ path, blocks }: Page) =>
  blocks.flatMap((block) => {
    const fault = faultOf(block, blocks);
    return fault === undefined ? [] : `${path}:${block.line} ${fault}`;
  });

async function follow(page: Page): Promise<void> {
  expect(faultsOf(page)).toEqual([]);
  const sitting = new Sitting();
  await sitting.follow(page).finally(() => sitting.end());
}

/** Each under its own name, for others to import, unless a later block replaces it. */
function typeScriptOf({ path, blocks }: Page): [string, string][] {
  const nameOf = ({ marks }) => marks.deploy ?? marks.file;
  return blocks
    .filter((block) => block.language === "ts" && kindOf(block) !== undefined)
    .map((block) => {
      const isLast = nameOf(block) && blocks.findLast((each) => nameOf(each) === nameOf(block)) === block;
      // Padded, so that an error has its line in the page.
      return [join(__dirname, path, isLast ? nameOf(block) : `${block.line}.ts`), "\n".repeat(block.line) + block.code];
    });
}

for (const page of PAGES.filter(({ blocks }) => blocks.length > 0)) {
  const lacked = MISSING_TOOLS.find((tool) => page.blocks.some(({ code }) => code.includes(`${tool} `)));
  if (lacked) process.stderr.write(`\n*** SKIPPED: the samples of ${page.path} need ${lacked}. ***\n\n`);
  (lacked ? it.skip : it)(`${page.path} does what it says`, () => follow(page), PAGE_TIMEOUT_MS);
}

it("has TypeScript that compiles", () => {
  expect(typeErrorsIn(Object.fromEntries(PAGES.flatMap(typeScriptOf)))).toBe("");
});

it.each([
  ["an unmarked block", "```ts\n1\n```", "is marked as none of"],
  ["an indented block", "    tfaas list", "is marked as none of"],
  ["code passed off as a figure", "```sh figure\ntfaas list\n```", "which is for text"],
  ["a file that nothing uses", "```ts file=a.ts\n1\n```", "no later block uses"],
  ["a command that fails, hidden or not", "<!--\n```sh run\nfalse\ntrue\n```\n-->", "exited with 1"],
  ["a command that should fail, and does not", "```sh run fails\ntrue\n```", "exited with 0"],
  ["another output", "```sh run\necho 12\n```\n```text output\n1\n```", "printed something else"],
  ["another answer", "```js deploy=a.js output=2\nexport default () => 1;\n```", "Expected"],
  ["a flag that the command lacks", "```sh parse\nnpx tfaas list --all\n```", "unknown option '--all'"],
  ["a script that the clone lacks", "```sh parse\nnpm run bnech\n```", "no script named bnech"],
])("refuses a page with %s", async (_what, text, cause) => {
  await expect(follow(parsePage("page.md", text))).rejects.toThrow(cause);
});
