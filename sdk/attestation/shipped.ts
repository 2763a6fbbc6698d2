import { shipped } from "../../generated/release.js";
import type { TrustPolicy } from "./policy.js";

export const shippedMeasurements: TrustPolicy["shippedMeasurements"] = {
  hardware: shipped.hardware?.sizes.map(({ mrenclave }) => mrenclave) ?? [],
  emulated: [shipped.emulated ?? [], shipped.lean?.emulated ?? []].flat(),
};
