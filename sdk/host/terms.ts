// What is fixed when a realm is made, and what a node that joins it insists on.
import { NO_COUNCIL, type Council } from "../protocol/council.js";

export interface RealmTerms {
  /** Without one, the realm is never upgraded. */
  council?: Council | undefined;
  /** The one provider's or function's id that may be deployed to. Anyone may deploy without it. */
  tenant?: string | undefined;
}

/** For `tfaas-host --init`. */
export function termsArguments({ council = NO_COUNCIL, tenant }: RealmTerms): string[] {
  return [
    ...council.keys.flatMap((key) => ["--council", key]),
    ...["--threshold", String(council.threshold)],
    ...(tenant === undefined ? [] : ["--tenant", tenant]),
  ];
}
