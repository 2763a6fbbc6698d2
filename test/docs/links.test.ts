import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { packageRoot } from "../../shared/package-root.js";
import { PAGES, parsePage, type Page } from "./pages.js";

function brokenLinksOf(page: Page): string[] {
  const isSound = (link: string) => {
    const [file, anchor] = decodeURI(link).split("#");
    const path = file === "" ? page.path : join(dirname(page.path), file);
    if (anchor === undefined) return existsSync(join(packageRoot, path));
    return [page, ...PAGES].find((each) => each.path === path)?.anchors.includes(anchor);
  };
  return page.links.filter((link) => !link.startsWith("https://") && !isSound(link)).map((link) => `${page.path}: ${link}`);
}

it("has no link to a missing file or heading", () => {
  expect(PAGES.flatMap(brokenLinksOf)).toEqual([]);
  const page = parsePage("docs/x.md", "# A `b`.c\n[1](#a-bc) [2](sdk.md#errors) [3](sdk.md#erors) [4](skd.md)");
  expect(brokenLinksOf(page)).toEqual(["docs/x.md: sdk.md#erors", "docs/x.md: skd.md"]);
});

it("lists every page in its index", () => {
  const { links } = PAGES.find(({ path }) => path === "docs/README.md");
  const names = PAGES.filter(({ path }) => dirname(path) === "docs").map(({ path }) => basename(path));
  expect(names.filter((name) => !links.includes(name))).toEqual(["README.md"]);
});
