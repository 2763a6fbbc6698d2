import { shipped } from "../../generated/release.js";
import type { TrustPolicy } from "./policy.js";

export const shippedMeasurements: TrustPolicy["shippedMeasurements"] = {
  hardware: [shipped.hardware?.sizes.map(({ mrenclave }) => mrenclave) ?? [], shipped.lean?.sgx ?? []].flat(),
  emulated: [shipped.emulated ?? [], shipped.lean?.emulated ?? [], shipped.lean?.simulation ?? []].flat(),
};
