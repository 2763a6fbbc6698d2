// The other end of a Builder.
import { saveCompileCache } from "../shared/compile-cache.js";
import { reasonOf, TfaasError } from "../sdk/errors.js";
import { build } from "./build.js";
import type { BuildReply, BuildRequest } from "./builder.js";

async function answer({ id, file, options }: BuildRequest): Promise<void> {
  const inputs = new Set<string>();
  const outcome = await build(file, options, inputs).then(
    (bundle) => ({ bundle }),
    (error: unknown) => ({
      error: { code: error instanceof TfaasError ? error.code : ("BUILD_FAILED" as const), message: reasonOf(error) },
    }),
  );
  process.send?.({ id, inputs: [...inputs], ...outcome } satisfies BuildReply, saveCompileCache);
}

process.on("message", (request: BuildRequest) => void answer(request));
process.on("disconnect", () => process.exit());
