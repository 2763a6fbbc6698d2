import { fromBinary } from "@bufbuild/protobuf";
import { UsageLabelsSchema, type UsageLabels, type UsageReport } from "../../generated/tfaas/usage_pb.js";
import { unseal } from "../protocol/crypto.js";

/** The names and tags of a report's rows, as `sealed_labels` in usage.proto describes them. */
export async function openLabels({ sealedLabels }: UsageReport, labelKey: Uint8Array): Promise<UsageLabels> {
  return fromBinary(UsageLabelsSchema, await unseal(labelKey, "tfaas/1 usage labels", sealedLabels));
}
