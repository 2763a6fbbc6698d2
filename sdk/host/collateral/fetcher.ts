// The program that host/collateral_keeper.cc runs, so that the host itself needs no TLS.
//
//   fetcher.js <data folder> <service> start|renew < quote > CollateralReport
import { readFileSync, writeFileSync } from "node:fs";
import { toBinary } from "@bufbuild/protobuf";
import { CollateralReportSchema } from "../../../generated/tfaas/host_pb.js";
import { renewCollateral } from "./renewal.js";

const [dataDir = "", service = "", occasion] = process.argv.slice(2);
const quote = new Uint8Array(readFileSync(0));
void renewCollateral({ dataDir, service, quote, isAwaited: occasion === "start" }).then((report) => {
  writeFileSync(1, toBinary(CollateralReportSchema, report));
  // A connection that is still being tried would keep it waiting.
  process.exit(0);
});
