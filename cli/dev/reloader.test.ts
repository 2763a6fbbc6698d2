import { Reloader } from "./reloader.js";

let save: () => void;
jest.mock("./watcher.js", () => ({
  Watcher: class {
    constructor(onChange: () => void) {
      save = onChange;
    }
    watch() {}
  },
}));

it("restores a secret that was changed for a deploy that failed", async () => {
  const project = { hash: "good", KEY: "old" };
  const onHost = {};
  const build = async () => ({ bundle: { hash: project.hash, warnings: [] }, inputs: [], startMs: 0 });
  const reloader = new Reloader({
    source: { file: "handler.ts", build, firstBuild: build() },
    envFile: { paths: () => [], secretsFor: () => ({ KEY: project.KEY }) },
    client: Promise.resolve({
      secrets: { set: async (values) => Object.assign(onHost, values) },
      deploy: ([{ hash }]) => (hash === "good" ? Promise.resolve() : Promise.reject(new Error("refused"))),
    }),
    onServing() {},
    onFailure() {},
  });
  await reloader.settled();

  for (const edit of [{ hash: "bad", KEY: "new" }, { ...project }]) {
    Object.assign(project, edit);
    save();
    await reloader.settled();
    expect(onHost).toEqual({ KEY: edit.KEY });
  }
});
