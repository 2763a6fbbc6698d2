// Serves the default export of the module that is its argument.
import { serveJson } from "./serve-json.mjs";

await serveJson(String(process.argv[2]));
