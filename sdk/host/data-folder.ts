import {
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { reasonOf, TfaasError } from "../errors.js";

const LOCAL_NAME = ".tfaas";
const PROJECT_MARKS = ["package.json", ".git"];

/** The local host's folder: the nearest `.tfaas` in the project, or else a new one in the working directory. */
export function localDataDir(): string {
  const cwd = process.cwd();
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (existsSync(join(folder, LOCAL_NAME))) return join(folder, LOCAL_NAME);
    const isTop = PROJECT_MARKS.some((mark) => existsSync(join(folder, mark))) || dirname(folder) === folder;
    if (isTop || !mayBeProject(dirname(folder))) return join(cwd, LOCAL_NAME);
  }
}

// A home folder holds many projects. In a folder such as /tmp, or another user's, a stranger could leave a host.
function mayBeProject(folder: string): boolean {
  const { uid, mode } = statSync(folder);
  return folder !== homedir() && uid === process.getuid?.() && !(mode & constants.S_IWOTH);
}

/** Makes the folder if need be, and gives its one true path. */
export function prepareDataFolder(dataDir: string): string {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    // A folder that already holds files may be the user's own, which git must not lose sight of.
    if (readdirSync(dataDir).length === 0) {
      chmodSync(dataDir, 0o700);
      writeFileSync(join(dataDir, ".gitignore"), "*\n");
    }
    return realpathSync(dataDir);
  } catch (cause) {
    const message = `Cannot keep a host's data in ${dataDir}: ${reasonOf(cause)}. Use a folder that you can write to.`;
    throw new TfaasError("BAD_INPUT", message, { cause });
  }
}
