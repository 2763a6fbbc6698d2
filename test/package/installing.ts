import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageRoot } from "../../shared/package-root.js";

// A user's shell has none of what `npm test` adds to the environment.
const inherited = /^(npm_(?!config_)|npm_config_local_prefix$|INIT_CWD$|NODE_ENV$|JEST_|TFAAS_(HOST|KEY|TOKEN)$)/;

/** A folder in which to run commands as a user would. */
export class Folder {
  constructor(
    readonly path: string,
    private readonly home: string,
  ) {
    mkdirSync(path, { recursive: true });
  }

  async run(program: string, ...args: string[]): Promise<string> {
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
    const options = { cwd: this.path, env: { ...env, TFAAS_HOME: this.home }, maxBuffer: 2 ** 26 };
    try {
      return (await promisify(execFile)(program, args, options)).stdout;
    } catch (cause) {
      throw new Error(`${cause.message}\n${cause.stdout}`, { cause });
    }
  }

  write(name: string, text: string): void {
    writeFileSync(join(this.path, name), text);
  }
}

/**
 * Makes a repository of the working tree as it is, with nothing built or installed. Packing that, and not this
 * checkout, proves a fresh clone and leaves dist/ alone for the other suites.
 */
export async function makeFreshClone(path: string, home: string): Promise<Folder> {
  const listing = await new Folder(packageRoot, home).run("git", "ls-files", "-z", "-co", "--exclude-standard");
  const clone = new Folder(path, home);
  for (const file of listing.split("\0").filter((file) => file && existsSync(join(packageRoot, file)))) {
    cpSync(join(packageRoot, file), join(path, file));
  }
  await clone.run("git", "init");
  await clone.run("git", "add", "--all");
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"];
  await clone.run("git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "--no-verify", "-m", "Snapshot");
  return clone;
}
